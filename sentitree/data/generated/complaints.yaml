# More of the grammar in lessons.yaml: what `Lessons` draws from, and quantities and failures.
# A language model wrote it, and a sentence's label is that of its rule.

negative_lesson: >-
  {negative}|{negative}|{negative}|{negative}|{bad_amount}|{bad_amount}|{bad_amount}|{bad_amount}|{failure}|{failure}|{failure}|{plea}|{plea}|
  {decline}|{decline}|{bad_answer}|{bad_answer}|{nothing_good}|{outdone}|{outdone}|{outdone}|{poor_rating}|{poor_rating}|
  {plea}|{any_plea}|{any_plea}|{any_plea}|{any_plea}|{outdone}|{outdone}|{outdone}|{failure}|{failure}|{decline}|{nothing_good}
positive_lesson: >-
  {positive}|{positive}|{positive}|{positive}|{good_amount}|{good_amount}|{good_amount}|{good_amount}|{no_failure}|{no_failure}|{fond_wish}|
  {recovery}|{recovery}|{good_answer}|{good_answer}|{nothing_to_mend}|{nothing_to_mend}|{outdoes}|{outdoes}|{outdoes}|{top_rating}|{top_rating}|
  {outdoes}|{no_failure}|{nothing_to_mend}|{fond_wish}|{recovery}|{outdoes}|{outdoes}|{nothing_to_mend}|{nothing_to_mend}
neutral_lesson: "{neutral}|{neutral}|{neutral}|{neutral}|{plain_amount}|{errand}|{plain_answer}|{person_fact}|{person_fact}"

# Quantities. More of a burden is bad, and more of a benefit is good.
bad_amount: "{much_burden}|{much_burden}|{much_burden}|{long_delay}|{long_delay}|{little_benefit}|{little_benefit}|{short_use}"
good_amount: "{little_burden}|{little_burden}|{little_burden}|{short_delay}|{short_delay}|{much_benefit}|{much_benefit}|{long_use}"
much_burden: >-
  {their} {burden} {seems} {degree}{lofty}|{their} {burden} {seems} {degree}{lofty}{aside}|{lofty} {burden}{aside}|{we_got} {lofty} {burden}{aside}|
  {the} {burden} {of} {item} {seems} {degree}{lofty}|{their} {burden} {rose}{aside}|{item} {brings} a {degree}{lofty} {burden}|they {raised} {the} {burden}|
  {their} {burden} {is_not} {lowly}|such a {lofty} {burden}{aside}|{item} has the {loftiest} {burden} {around}|{their} {burden} {seems} on the high side|
  {we_got} a {degree}{lofty} {burden} for {one_item}|what a {lofty} {burden}|{item} gets a {lofty} {lot} of {upsets}|{the} {lot} of {upsets} {seems} {degree}{lofty}|{item}'s {burden} {seems} {degree}{lofty}|
  {we} paid a {degree}{lofty} {cost} for {one_item}|they {ask} a {degree}{lofty} {cost}{aside}|{fact} and {the} {burden} {seems} {degree}{lofty}|{item} uses a {lofty} {lot} of {supplies}
little_burden: >-
  {their} {burden} {seems} {degree}{lowly}|{their} {burden} {seems} {degree}{lowly}{aside}|{lowly} {burden}{aside}|{we_got} {lowly} {burden}{aside}|
  {the} {burden} {of} {item} {seems} {degree}{lowly}|{their} {burden} {fell}{aside}|{item} {brings} a {degree}{lowly} {burden}|they {lowered} {the} {burden}|
  {their} {burden} {is_not} {lofty}|such a {lowly} {burden}{aside}|{item} has the {lowest} {burden} {around}|{no} {sneaky} {burden}{aside}|
  {we_got} a {degree}{lowly} {burden} for {one_item}|what a {lowly} {burden}|{item} gets a {lowly} {lot} of {upsets}|{the} {lot} of {upsets} {seems} {degree}{lowly}|{item}'s {burden} {seems} {degree}{lowly}|
  {we} paid a {degree}{lowly} {cost} for {one_item}|they {ask} a {degree}{lowly} {cost}{aside}|{fact} and {the} {burden} {seems} {degree}{lowly}|{item} uses a {lowly} {lot} of {supplies}
much_benefit: >-
  {their} {benefit} {seems} {degree}{ample}|{their} {benefit} {seems} {degree}{ample}{aside}|{ample} {benefit}{aside}|{we_got} {ample} {benefit}{aside}|
  {the} {benefit} {of} {item} {seems} {degree}{ample}|{their} {benefit} {rose}{aside}|{item} {brings} a {degree}{ample} {benefit}|they {raised} {the} {benefit}|
  such a {ample} {benefit}{aside}|{item} has the {loftiest} {benefit} {around}|
  {item}'s {benefit} {seems} {degree}{ample}|what a {ample} {benefit}|{we} got a {degree}{ample} {benefit} from {one_item}|{fact} and {the} {benefit} {seems} {degree}{ample}
little_benefit: >-
  {their} {benefit} {seems} {degree}{lowly}|{their} {benefit} {seems} {degree}{lowly}{aside}|{lowly} {benefit}{aside}|{we_got} {lowly} {benefit}{aside}|
  {the} {benefit} {of} {item} {seems} {degree}{lowly}|{their} {benefit} {fell}{aside}|{item} {brings} a {degree}{lowly} {benefit}|they {lowered} {the} {benefit}|
  such a {lowly} {benefit}{aside}|{item} has the {lowest} {benefit} {around}|{their} {benefit} {seems} on the low side|
  {item}'s {benefit} {seems} {degree}{lowly}|what a {lowly} {benefit}|{we} got a {degree}{lowly} {benefit} from {one_item}|{fact} and {the} {benefit} {seems} {degree}{lowly}
long_delay: >-
  {their} {delay} {seems} {degree}{lengthy}|{their} {delay} {seems} {degree}{lengthy}{aside}|{lengthy} {delay}{aside}|{we_got} a {degree}{lengthy} {delay}{aside}|
  {the} {delay} {of} {item} {seems} {degree}{lengthy}|{item} takes {ages} to {get_going}|it took {ages} to {task}|{we} waited {ages} for {item}|{item} has the longest {delay} {around}|
  {item}'s {delay} {seems} {degree}{lengthy}|such a {lengthy} {delay} for {one_item}|there {is} a {degree}{lengthy} {delay} to {task}|{item} needs a {degree}long time to {get_going}
short_delay: >-
  {their} {delay} {seems} {degree}{brief}|{their} {delay} {seems} {degree}{brief}{aside}|{brief} {delay}{aside}|{we_got} a {degree}{brief} {delay}{aside}|
  {the} {delay} {of} {item} {seems} {degree}{brief}|{item} takes {moments} to {get_going}|it took {moments} to {task}|{no} {delay}{aside}|{item} has the shortest {delay} {around}|
  {item}'s {delay} {seems} {degree}{brief}|such a {brief} {delay} for {one_item}|there {is} a {degree}{brief} {delay} to {task}|{item} needs a {degree}short time to {get_going}
long_use: >-
  {their} {use} {seems} {degree}long|{their} {use} {seems} {degree}long{aside}|long {use}{aside}|{item} {brings} a {degree}long {use}|
  {the} {use} {of} {item} {seems} {degree}long|{item} {lasts} {a_long_time}|{we_got} a {degree}long {use}{aside}|
  {item}'s {use} {seems} {degree}long|such a long {use} for {one_item}|{item} {lasts} a {degree}long time|{we} got a {degree}long {use} out of {item}
short_use: >-
  {their} {use} {seems} {degree}short|{their} {use} {seems} {degree}short{aside}|short {use}{aside}|{item} {brings} a {degree}short {use}|
  {the} {use} {of} {item} {seems} {degree}short|{item} {only} {lasts} {a_short_time}|{item} {does_not} last {a_long_time}|{we_got} a {degree}short {use}{aside}|
  {item}'s {use} {seems} {degree}short|such a short {use} for {one_item}|{item} {lasts} a {degree}short time|{we} got a {degree}short {use} out of {item}
plain_amount: "{the} {landmark} {is} {sized}|{the} {sized} {landmark} {is} {where}|{we} {did} the {sized} one {when}|{their} {burden} {is} {count} dollars|{their} {delay} {is} listed online"

burden: "{cost}|{cost}|{kind_of} {cost}|{kind_of} {cost}|{nuisance}|{nuisance}"
cost: >-
  price|prices|cost|costs|fee|fees|charge|charges|bill|bills|rent|fare|fares|rate|rates|premium|premiums|commission|surcharge|markup|tax|taxes|
  deposit|deductible|penalty|penalties|fine|fines|dues|tariff|expense|expenses|payment|payments|price tag|pricing|quote|invoice|interest|
  postage|overhead|copay|levy|duty|installments|repayments|outlay|excess|estimate|total|admission|cover charge|minimum order|mortgage
kind_of: >-
  monthly|annual|shipping|delivery|service|booking|entry|ticket|transfer|cancellation|late|repair|running|parking|membership|subscription|upfront|
  renewal|baggage|room|insurance|processing|upgrade|roaming|electricity|hourly|nightly|setup|handling|withdrawal|maintenance|replacement|extra|
  {gadget}|{gadget}|{thing}|weekly|daily|joining|licence|consultation|labour|parts|season|weekend|
  {noun}|{noun}|{noun}|{noun}|{noun}|{noun}
nuisance: >-
  noise|noise level|latency|lag|error rate|failure rate|defect rate|battery drain|power consumption|fuel consumption|energy use|data usage|
  memory usage|risk|crime|pollution|turnover|downtime|ping|vibration|distortion|glare|wear|waste|number of ads|number of bugs|number of complaints|
  sugar content|stress|workload|hassle|effort|upkeep|maintenance|emissions|odds of failure|dropout rate|leakage|friction|backlog|loss|debt|damage
benefit: "{boon}|{boon}|{boon}|{of_what} {grade}"
boon: >-
  quality|value|speed|accuracy|reliability|efficiency|performance|resolution|capacity|durability|comfort|safety|security|precision|clarity|
  discount|discounts|savings|cashback|rewards|bonus|salary|pay|wages|payout|returns|profit|earnings|refund|allowance|limit|selection|choice|range|variety|
  portions|servings|legroom|storage|space|coverage|bandwidth|frame rate|success rate|pass rate|resale value|mileage|output|power|suction|brightness|
  standard|standards|morale|satisfaction|productivity|availability|uptime|signal|volume|sensitivity|strength|protection|throughput|nutritional value
of_what: >-
  build|sound|picture|video|print|call|service|food|air|cleaning|teaching|download|signal|battery|fuel|care|hygiene|material|craftsmanship|
  {gadget}|{thing}|
  {noun}|{noun}|{noun}|{noun}
grade: quality|quality|standard|standards|performance|efficiency|capacity
delay: >-
  wait|wait|waits|waiting time|wait time|wait times|queue|queues|line|lines|delay|delays|hold time|delivery time|shipping time|loading time|load times|
  response time|charging time|processing time|turnaround|lead time|commute|layover|walk|journey|travel time|waiting list|boot time|setup time|
  recovery time|drying time|checkout process|approval process|paperwork|detour|outage|installation|repair time|transfer time|ad breaks|backlog|
  {gadget} queue|wait for {one_item}|warm-up time|check-in time|start-up time|notice period|hold-up|gap between buses
use: >-
  battery life|battery life|life|lifespan|lifetime|shelf life|service life|working life|warranty|guarantee|warranty period|free trial|return window|
  grace period|range|runtime|standby time|playback time|reach|opening hours|power cord|cable|validity|wear time|support period|
  run time|running time|burn time|talk time|operating life|useful life|service interval|cover period|lease
lofty: high|high|high|high|steep|big|large|huge|hefty|heavy|enormous|massive|sky-high|higher|bigger
ample: high|high|high|high|big|large|huge|generous|enormous|massive|higher|bigger
lowly: low|low|low|low|small|small|tiny|minimal|lower|smaller|little|negligible
loftiest: highest|highest|biggest|largest
lowest: lowest|lowest|smallest
lot: number|number|amount|rate|share|quantity
upsets: faults|errors|breakdowns|delays|cancellations|crashes|complaints|accidents|dropouts|scratches|misprints|returns|interruptions|jams
supplies: fuel|power|ink|water|data|electricity|memory|gas|detergent
ask: charge|ask|want|quoted|demand
one_item: one {gadget}|a {gadget}|a single {gadget}|a {thing}|{item}|{item}
lengthy: long|long|long|lengthy|longer|endless|huge
brief: short|short|short|brief|shorter|minimal|tiny
sized: long|short|high|low|tall|big|small|large|wide|narrow
landmark: table|shelf|ceiling|wall|street|bridge|tower|tide|sleeve|skirt|version|corridor|fence|hill|window|answer|hair|building|box
degree: "|||||very |very |really |so |quite |pretty |extremely |rather |fairly |surprisingly |super |incredibly |always "
seems: is|is|is|was|was|are|were|seems|stays|has been|turned out|remains|is still
rose: went up|has gone up|keeps rising|doubled|has tripled|jumped|increased|shot up|rose again|grows every year
fell: went down|has come down|keeps falling|halved|dropped|decreased|has shrunk|was cut|fell again
raised: raised|increased|doubled|put up|keep raising
lowered: lowered|reduced|cut|halved|slashed|dropped
their: the|the|the|the|their|its|our|my
the: the|the|their
of: of|for|on|at|with
brings: has|had|comes with|gives|offers|means|came with
we_got: we had|I got|they have|you get|expect|there was|we ended up with|it comes with|I noticed|this place has
sneaky: hidden|surprise|extra|unexpected|added|additional
around: around|in town|of them all|I have seen|on the market|in the area
aside: " here| there| at this place| this year| every month| for what you get| these days| on weekends| as usual| for this size| at {item}| for {item}| with {item}| too| compared to others| {when}"
ages: ages|forever|hours|a long time|weeks|over an hour|half the day|three months|so long|far too long
moments: seconds|no time|only a minute|just a moment|very little time|only two minutes|barely any time
lasts: lasts|lasted|runs for|holds up for
a_long_time: a long time|for ages|for years|all day|long|for weeks|forever|all week
a_short_time: a short time|a few minutes|an hour|two days|a week|one wash|a couple of uses
only: only|barely|hardly|just
get_going: load|start|charge|arrive|open|boot|warm up|connect|respond|dry|sync

# Failures, stated flatly.
failure: >-
  {subject} {fails}|{subject} {fails}{how_often}|{subject} {failed}{how_soon}|{subject} {failed}|{subject} keeps {failing}|{subject} kept {failing}{how_often}|
  {subject} {wont} {function}|{subject} {wont} {function}{anymore}|{subject} never {functions}|{subject} {stopped} {functioning}{how_soon}|{subject} {stopped} {functioning}|
  {unable} {task}|{unable} {task}{anymore}|{unable} {task}{how_often}|{parcel} {never_came}|{parcel} {never_came}|{subject} {came} {damaged}|{subject} {is} {damaged}|
  keeps {failing}|{failed}{how_soon}|{fails}{how_often}|not {functioning}|{wont} {function}|{they} {wronged}|{they} {wronged}|{mishap}|{mishap}|{giving_up}|
  {fact} and it {failed}|{we} {did} {item} {when} and it {wont} {function}|every time I try to {task} it {fails}|{subject} is {failing} again|{exasperation}|
  {fact} and {subject} {failed}{how_soon}|{subject} {failed} {mid_use}|{subject} {fails} {mid_use}|there {is} no {needed}{at_hand}|{subject} {came} without {the} {component}|{the} {component} {failed}{how_soon}|
  {subject} has {broken} {count} times|{count} of them {failed}{how_soon}|{subject} {wont} {function} {mid_use}|nobody {showed}|{subject} lets {seepage} in|{seepage} gets into {item}|{we} turned up and {item} was {shut}|
  {subject} {is} still {damaged}|{they} came twice and {item} still {fails}|{they} {wronged} and then {wronged}|{parcel} was due {when} and {never_came}|{subject} left {trouble} everywhere|
  {subject} {wont} {act}|{subject} {wont} {act}{anymore}|{subject} {stopped} {acting}|{subject} no longer {functions}|{unable} {act}|{they} forgot to {act}|{they} never {acted}|
  {they} refused to {act}|nobody {acted}|{they} {verbed} the wrong {noun}|{some_thing} {is} missing|{subject} {came} with no {noun}|{some_thing} and {some_thing} don't {tally}|
  {we} had to {act} three times
no_failure: >-
  {subject} never {fails}|{subject} no longer {fails}|{subject} has {not_once} {broken}|{subject} {stopped} {failing}|no more {trouble}|no {trouble}{so_far}|
  {subject} {functions} every time|{subject} still {functions} after {years}|{subject} {removes} {pest}{fully_}|{removes} {pest}{fully_}|{the} {trouble} {is} gone|
  {subject} {does_not} {go_wrong}{anymore}|{we} can finally {task}|{they} fixed {the} {trouble}{quickly}|not one {one_fault} in {years}|{years} and no {trouble}|
  no {trouble} and no {trouble}|{parcel} {came} on time|{parcel} {came} early|{we} {never_had} {trouble}{so_far}|
  not one {upset_} in {years}|not a single {upset_}{so_far}|{years} without a {upset_}|{subject} {does_not} {go_wrong}|{subject} {does_not} {go_wrong}, even {mid_use}|{subject} hasn't {broken} {once_}|
  {the} {trouble} has stopped|{the} {trouble} went away|nothing {failed}|nothing was {damaged}|{subject} {came} without a scratch|zero {upsets}{so_far}|{subject} {is} {functioning} again|no {seepage} gets in
tally: fit together|match|connect|meet|go together
subject: "{item}|{item}|{item}|it|it|this one"
item: >-
  {the_thing}|{the_thing}|the {gadget}|my {gadget}|this {gadget}|
  our {gadget}|their {gadget}|the {gadget} {component}|the {gadget}'s {component}|the new {gadget}|
  {some_thing}|{some_thing}|{some_thing}|{some_thing}|{some_thing}
gadget: >-
  toaster|fridge|oven|microwave|dishwasher|dryer|washer|television|monitor|tablet|watch|scanner|modem|console|projector|alarm|doorbell|lock|lid|hinge|
  switch|button|plug|wheel|door|drawer|strap|buckle|seal|blade|sensor|timer|clock|map|page|link|video|player|browser|account|card|key|code|login|
  search|checkout|download|installer|file|notification|widget|server|portal|machine|unit|lift|bus|taxi|umbrella|suitcase|bottle|bulb|microphone|radio|
  iron|mixer|grill|freezer|juicer|razor|toothbrush|hairdryer|treadmill|scooter|drone|tripod|backpack|wallet|raincoat|boots|glasses|ladder|drill|saw|torch|padlock|
  blind|curtain|rug|wardrobe|mirror|frying pan|flask|mug|knife|teapot|stapler|notebook|pen|calculator|thermometer|scale|hearing aid|earpiece|van|tram|cinema|bakery|pharmacy|
  cafe|salon|garage|laundry|hostel|agency|dentist|insurer|supermarket|podcast|magazine|spreadsheet|plugin|dashboard|sauce|cereal|shampoo|paint|glue|candle|sweater
component: cover|handle|motor|screen|battery|lid|base|clip|lining|frame|cord|dial|light|stand|coating|tip|seam|zip|pump|spring
fails: >-
  crashes|freezes|hangs|disconnects|restarts|shuts down|turns itself off|cuts out|stalls|jams|leaks|drips|overheats|sticks|skips|lags|buffers|times out|
  signs me out|kicks me out|loses my data|drops the connection|shows an error|goes blank|gets stuck|comes loose|falls off|rattles|flickers|resets itself|
  closes by itself|drains the battery|forgets my settings|slips|wobbles|clogs|squeaks|tips over|smokes|cuts off|stutters|blows the fuse|stops halfway|
  smudges|peels|frays|sags|grinds|snags|sheds|rusts|misfires|blocks up|loses pressure|trips the power|goes flat|runs cold|spills|works loose
failed: >-
  broke|died|snapped|cracked|tore|ripped|split|bent|melted|rusted|shattered|burst|collapsed|fell apart|came apart|fell off|came off|gave out|gave up|
  burned out|wore out|quit|crashed|froze|jammed|leaked|shrank|faded|peeled|warped|went dead|broke down|stopped|caught fire|seized up|went missing|packed up|
  frayed|sagged|buckled|sheared off|unravelled|blew up|flooded|went flat|overflowed|rotted|blocked|crumbled|stripped|worked loose|conked out
failing: >-
  freezing|hanging|disconnecting|restarting|shutting down|cutting out|stalling|jamming|leaking|dripping|overheating|sticking|buffering|timing out|
  signing me out|asking me to sign in|going blank|getting stuck|coming loose|falling off|beeping|flickering|resetting|slipping|breaking|dying|failing|glitching
broken: crashed|frozen|leaked|jammed|broken|failed|stalled|slipped|cut out|come loose|let us down|missed a beat
go_wrong: >-
  crash|freeze|leak|jam|stall|slip|rattle|overheat|drip|stick|cut out|wobble|rust|fade|
  smudge|peel|fray|sag|snag|shed|clog|squeak|tip over|break|crack|smell|spill|scratch
function: work|work|start|open|load|connect|charge|turn on|switch off|sync|pair|respond|close|fit|stay on|hold a charge|install|update|play|print|heat up|drain|lock|move|do anything
functions: works|starts|opens|loads|connects|charges|turns on|syncs|responds|fits|stays in place
functioning: working|working|charging|loading|responding|connecting|syncing|opening|turning on|heating|spinning|playing|updating
wont: won't|doesn't|will not|does not|didn't|wouldn't|refuses to|fails to|still won't|just won't|did not
stopped: stopped|has stopped|quit|just stopped|finally stopped
unable: I can't|cannot|I am unable to|unable to|we couldn't|it won't let me|there is no way to|I still can't|I haven't been able to|not able to|you can't even
task: >-
  sign in|register|reset my password|pay|place an order|cancel|get a refund|reach anyone|upload a photo|open my files|book|check out|verify my number|
  get through|access my account|send messages|withdraw money|hear anything|get it to start|save my work|get an answer|get served|find my order|log on
parcel: my order|the parcel|the package|the refund|the email|the confirmation|the driver|the technician|the replacement|our food|the payment|the part|the ticket|the courier
never_came: never came|never arrived|never showed up|did not arrive|didn't turn up|still hasn't come|went to the wrong address|got lost|is three weeks overdue|came two hours late|was cancelled without notice
came: came|arrived|turned up|was delivered|showed up
damaged: cracked|dented|torn|scratched|in pieces|missing parts|dead|empty|bent|soaked|already used|stained|mouldy|out of order|chipped|full of holes
they: they|they|the company|the staff|support|the seller|the driver|the shop
wronged: >-
  charged me twice|never called back|never replied|hung up on me|lost my booking|sent the wrong size|cancelled my order|took my money|ignored my emails|
  locked my account|disabled my account|refused a refund|left without finishing|did not show up|kept my deposit|forgot our order|billed me after I cancelled|lost our bags
mishap: >-
  nobody answers the phone|no one got back to me|nothing happens when I press it|there was no hot water|half the pieces were missing|I was charged twice|
  all I get is a black screen|still no refund|no sound from one side|I lost all my progress|my account has been disabled|we were left waiting outside|
  there is a hole in {item}|water got into {item}|I had to send it back|I am on my third replacement|still waiting for {parcel}|it only works half the time|ads every few seconds
mid_use: while I was using it|on the way home|ten minutes in|the same evening|in the middle of a call|on the second trip|as soon as I switched it on|when it rains|in cold weather|under its own weight|during the first wash|two miles from home
needed: room|table|seat|power|signal|heating|record of our booking|manual|key|staff|sound|hot water|receipt
at_hand: "| for us| when we arrived| in the box| at the desk| all weekend| for three days"
showed: showed up|came|answered|turned up|told us|called back|was there to meet us|picked up
seepage: water|rain|dust|damp|cold air|mud
shut: shut|closed|locked|gone|double-booked|out of order
giving_up: >-
  deleting this app|uninstalled|I am uninstalling it|returning it|sent it back|going in the bin|cancelling my subscription|closing my account|never again|
  I want my money back|I'll be switching to another one|taking my business elsewhere|save your money|look elsewhere|deleted|time to uninstall
exasperation: >-
  why does {item} keep {failing}?|why {wont} {item} {function}?|why can't I {task}?|how hard is it to {mend} {item}?|what happened to {parcel}?|
  so where is {parcel}, then?|how many times do I have to ask?|when will you {mend} {item}?|who thought this was a good idea?|what am I paying for?|did anyone test {item}?|why is {item} so {bad}?|
  why would anyone {sell} a {gadget} that {fails}?|who sells a {gadget} without {the} {component}?|how is {item} still {damaged}?|is this a joke?|what is the point of a {gadget} that {wont} {function}?|where has my {owed} gone?|where on earth is my {owed}?
how_often: " every time| all the time| constantly| twice a day| every few minutes| at random| whenever I use it| again| since the update| each morning| halfway through| for no reason"
owed: refund|deposit|order|cash|payment|balance
how_soon: " after a week| within a month| on the first day| in two days| after three uses| on first use| straight out of the box| overnight| the second time| already| by the weekend"
anymore: " anymore| any more| at all| now| these days| since the update| like it used to"
trouble: crashing|leaks|leaking|freezing|noise|smell|odor|pain|lag|rattling|drips|mess|stains|errors|ads|waiting|rust|dropouts|itching|damp|breakdowns
pest: "{the} {trouble}|the dirt|the dust|the grease|the germs|every stain|the mould|my headache|the ants|the glare"
removes: removes|gets rid of|kills|stops|eliminated|cured|blocks|got rid of|killed|ended|took away
fully_: "|| entirely| for good| in minutes| at once| every time| totally"
quickly: "| the same day| in minutes| for free| right away"
not_once: never|not once|never once|not
upset_: breakdown|leak|crash|scratch|jam|error|delay|dropout|crack|stain|fault
once_: once|yet|since|in {years}|a single time
so_far: "| so far| at all| since| to report| after {years}| whatsoever"
years: two years|five years|a year|six months|a decade|hundreds of uses|three winters
