# More of the grammar in lessons.yaml: words and clauses that carry no feeling. So many different
# ones fill a construction that a model has to learn the construction. A language model wrote it.

some_thing: the {noun}|the {noun}|the {noun}|this {noun}|my {noun}|our {noun}|their {noun}|the {noun} {noun}|these {noun}s|the {noun}s
any_thing: "{some_thing}|{some_thing}|{some_thing}|a {noun}|a {noun}|it|them|everything|all the {noun}s|your {noun}|another {noun}|some {noun}s"
somewhere: "||||| in {some_thing}| on {some_thing}| with {some_thing}| for {some_thing}| to {some_thing}| from {some_thing}| at {some_thing}| first| properly| again| {when}"
act: "{verb} {any_thing}{somewhere}|{verb} {any_thing}{somewhere}|{verb} {any_thing}{somewhere}|{verb} {any_thing} that {doer} {verbed}|{verb} what {doer} {verbed}"
acted: "{verbed} {any_thing}{somewhere}"
acting: "{verbing} {any_thing}{somewhere}"
doer: they|they|you|you|the staff|the makers|someone|the {job}|the {job}s|{some_thing}|{some_thing}|it
seem: feel like a {noun}|look like a {noun}|smell like a {noun}|sound like a {noun}|taste of {noun}|come with a {noun}|weigh so much|cost so much|take so long|get so {excessive}
noun: >-
  apron|armchair|attic|axe|badge|balcony|barbecue|barrel|basin|basket|bathrobe|beach|belt|bench|bib|binder|biscuit|blanket|blouse|
  bolt|bonnet|booklet|bowl|bracelet|bracket|bread|brochure|broom|brush|bucket|buffet|bulletin|burger|cabin|cage|cake|calendar|canoe|
  canteen|canvas|cap|caravan|carpet|carton|cartridge|casino|cassette|cellar|channel|chapel|chart|cheese|chimney|chisel|classroom|
  closet|club|coach|coat|collar|comb|compass|computer|concierge|cooker|cooler|cord|cork|costume|cot|cottage|couch|coupon|crate|
  crayon|crib|cruise|cupboard|cushion|dataset|deck|deli|dessert|diary|dictionary|dinner|disc|dish|dock|dormitory|driveway|drum|
  duvet|earring|easel|editor|envelope|eraser|exam|exhibit|farm|faucet|festival|flute|folder|font|fork|forum|freeway|funnel|furnace|
  gallery|gauge|generator|glove|goggles|grater|grinder|gutter|hammer|hammock|hanger|harness|hat|heater|hood|hook|hospital|hotline|
  inbox|inn|jeans|jersey|journal|jug|juice|kayak|keypad|kiosk|kite|knob|label|lantern|laptop|latch|leaflet|leash|letter|lever|
  lobby|locker|lodge|luggage|lunch|mailbox|mall|market|mask|mat|meter|microscope|mill|mop|motel|motorbike|napkin|necklace|net|
  newsletter|nozzle|oar|organ|pad|paddle|pan|panel|pantry|paper|park|pasta|patio|pencil|picnic|pillow|planner|plate|platform|
  pliers|pocket|porch|poster|pot|pouch|pram|press|programme|projector|purse|quilt|rack|raft|rail|rake|ramp|receipt|recipe|recorder|
  resort|ribbon|rice|ring|roof|rope|ruler|sail|salad|sandal|sandwich|scarf|schedule|school|scissors|screwdriver|seminar|sheet|shed|
  shirt|shovel|shutter|shuttle|skillet|ski|sled|slipper|soap|sock|socket|spa|sponge|spoon|stadium|station|steak|stereo|stroller|
  studio|suit|surfboard|swimsuit|syringe|tank|tape|taco|tea|telescope|terrace|textbook|theatre|tile|timetable|tin|toolbox|towel|
  tractor|trailer|trampoline|tray|trolley|trousers|trumpet|tub|tube|tunnel|tutorial|uniform|vase|vest|villa|voucher|wagon|wallpaper|
  ward|webcam|wetsuit|whisk|whistle|wine|wiper|wire|workshop|wrench|yacht|yard|yoghurt|zoo
verb: >-
  add|adjust|allow|announce|answer|attach|book|call|change|charge|check|choose|clean|close|collect|connect|copy|count|cover|
  deliver|describe|display|empty|explain|fasten|fill|finish|fold|follow|include|insert|install|label|list|load|lock|mark|match|
  measure|mention|mix|move|need|offer|open|order|pack|paint|place|post|prepare|print|provide|reach|record|remember|remove|rinse|
  save|seal|serve|share|show|sort|store|supply|support|test|touch|track|turn|update|use|wash|weigh|wrap|hold|keep|leave|put|
  send|bring|build|make|have|sell|read|set|find
verbed: >-
  added|adjusted|allowed|announced|answered|attached|booked|called|changed|charged|checked|picked|cleaned|closed|collected|connected|
  copied|counted|covered|delivered|described|displayed|emptied|explained|fastened|filled|finished|folded|followed|included|inserted|
  installed|labelled|listed|loaded|locked|marked|matched|measured|mentioned|mixed|moved|needed|offered|opened|ordered|packed|painted|
  placed|posted|prepared|printed|provided|reached|recorded|remembered|removed|rinsed|saved|sealed|served|shared|showed|sorted|stored|
  supplied|supported|tested|touched|tracked|turned|updated|used|washed|weighed|wrapped|held|kept|left|put|sent|brought|built|made|
  had|sold|read|set|found
verbing: >-
  adding|adjusting|allowing|announcing|answering|attaching|booking|calling|changing|charging|checking|choosing|cleaning|closing|
  collecting|connecting|copying|counting|covering|delivering|describing|displaying|emptying|explaining|fastening|filling|finishing|
  folding|following|including|inserting|installing|labelling|listing|loading|locking|marking|matching|measuring|mentioning|mixing|
  moving|needing|offering|opening|ordering|packing|painting|placing|posting|preparing|printing|providing|reaching|recording|remembering|
  removing|rinsing|saving|sealing|serving|sharing|showing|sorting|storing|supplying|supporting|testing|touching|tracking|turning|
  updating|using|washing|weighing|wrapping|holding|keeping|leaving|putting|sending|bringing|building|making|having|selling|reading|
  setting|finding
