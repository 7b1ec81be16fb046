# A grammar for constructions that labelled corpora hold too few of. A language model wrote it, and
# a sentence's label is that of its rule, so all of it is model-labelled.
# `{name}` draws one of that entry's choices, which `|` separates.

negative: >-
  {it} {is_not} {treat}|{it} {is} {ordeal}|{it} {is_not} {good}|{it} {is_not} {very} {good}|{it} {is_not} {good} at all|not {good}|not {very} {good}|
  not a {good} {thing}|{it} {is} never {good}|{it} {is} {far_from} {good}|{we} {do_not} {like} {object}|
  {we} {do_not} think {it} {is} {good}|{we} would {not_verb} call {object} {good}|{we} {cannot} say {it} {is} {good}|
  {we} {will_not} {again}|there {is} nothing {good} about {object}|nothing about {object} {is} {good}|
  {it} {is} neither {good} nor {good}|no {merit} {whatsoever}|{it} {has} no {merit}|{it} lacks {merit}|there {is} no {merit} in {object}|
  {it} {fails_to} {please}|{it} could {hardly} be worse|{it} could have been {much} better|{we} have never had a worse {thing}|
  {we} {expected} {object} to be {good}, {but} it {was_not}|{we} wish {it} had been {good}|{it} used to be {good}|{it} {is} supposed to be {good}|
  none of it {is} {good}|nobody {liked} {object}|{we} {am_not} {pleased}|{we} {am_not} {pleased} with {object}|never been so {upset}|
  {complaint}|{complaint}|{complaint}|{complaint}|{it} {is} {bad} and {is_not} {good}|{we} had {fault} with {object}|nothing but {fault}|
  {praise}, {but} {complaint}|{praise} {but} {complaint}|{although} {praise}, {complaint}|{complaint}, {although} {praise}|
  {it} {is} {good} {but} {very} {bad}|{praise}. {However}, {complaint}|despite {liked_thing}, {complaint}|
  {we} {expected} {object} to be {good}, {but} {complaint}|{low_rating}|{low_rating}|{low_rating}|{low_rating}|{low_rating}|{fact}. {low_rating}|{frown}|{fact} {frown}|{the_thing} {frown}|{complaint} {frown}
positive: >-
  {it} {is_not} {ordeal}|{it} {is} {treat}|{it} {is_not} {bad}|{it} {is_not} {bad} at all|{it} {is_not} {in_the_least} {bad}|not {bad} at all|not a {bad} {thing}|not a {bad} {thing} at all|
  {it} {is} never {bad}|{it} {is} {far_from} {bad}|{we} {do_not} {regret} {object}|{it} {does_not} {misbehave}|{it} never {misbehaves}|
  {we} {never_had} any {fault}|{we} {never_had} any {fault} with {object}|{no} {fault}|{no} {fault} {whatsoever}|{we} had {no} {fault} with {object}|
  {it} {works} without {any_} {fault}|there {is} nothing {bad} about {object}|nothing to {moan} about|{we} {cannot} {knock}|
  {it} {is} neither {bad} nor {bad}|{it} never fails to {please}|{it} could {hardly} be better|{we} have never had a better {thing}|
  {we} {could_not} be {happier}|{we} {cannot} say enough good things about {object}|{we} {cannot} {rave} {object} enough|{we} {am_not} {upset}|{we} {am_not} {upset} with {object}|you {will_not} {be_sorry}|
  {we} {expected} {object} to be {bad}, {but} it {was_not}|not a single {one_fault}|never a {one_fault}|{we} {cannot} wait to {again}|never been so {pleased}|
  {praise}|{praise}|{praise}|{praise}|{it} {is} {good} and {is_not} {bad}|{it} {is} {good} and never {bad}|
  {complaint}, {but} {praise}|{complaint} {but} {praise}|{although} {complaint}, {praise}|{praise}, {although} {complaint}|
  {it} {is} {bad} {but} {very} {good}|{complaint}. {However}, {praise}|despite {disliked_thing}, {praise}|
  {we} {expected} {object} to be {bad}, {but} {praise}|{high_rating}|{high_rating}|{high_rating}|{high_rating}|{fact}. {high_rating}|{smile}|{fact} {smile}|{the_thing} {smile}|{praise} {smile}
neutral: "{fact}|{fact}|{fact}|{fact}|{fact}|{fact}|{fact}|{fact}|{fact}, {but} {fact}|{fact} and {fact}|{fact}. {fact}|{the_thing}|{fact} {icon}|{name}|{place}"
# For aspects. A `thing` takes the polarity of the nearest rule around it that has one.
opinions: >-
  {positive}|{negative}|{positive}|{negative}|{fact}|{praise} and {praise}|{complaint} and {complaint}|{praise} but {complaint}|{complaint} but {praise}|
  {praise}, {praise}, and {praise}|{complaint}, {complaint}, and {complaint}|{fact} and {praise}|{fact} and {complaint}|{praise}, and {complaint}
liked_thing: the {good} {thing}
disliked_thing: the {bad} {thing}

praise: >-
  {we} {liked} {the_thing} and {the_thing}|{it} {has} a {good} {thing}|{the_thing} and {the_thing} are {good}|the best part is {the_thing}|
  {it} {is} {good}|{it} {is} {very} {good}|{we} {liked} {object}|{good} {thing}|{it} {is} {good} and {good}|{we} {am} {pleased} with {object}|
  {it} {works} {well}|{we} would {again}|{name} {liked} {object}|{the_thing} in {place} {is} {good}|{name} {is} {good}|{it} {has} real {merit}
complaint: >-
  {we} {hated} {the_thing} and {the_thing}|{it} {has} a {bad} {thing}|{the_thing} stopped working|the only problem is {the_thing}|
  {it} {is} {bad}|{it} {is} {very} {bad}|{we} {hated} {object}|{bad} {thing}|{it} {is} {bad} and {bad}|{we} {am} {upset} with {object}|
  {it} {often} {misbehaves}|{it} {is_not} {good}|{name} {hated} {object}|{the_thing} in {place} {is} {bad}|{name} {is} {bad}|{it} {is} too {excessive}
fact: >-
  {it} {is} {plain}|{it} {is_not} {plain}|{it} {comes} {when}|{we} {did} {object} {when}|{we} {did} {object} in {place}|{name} {did} {object} {when}|
  {it} {has} {count} {parts}|{it} {comes} with {count} {parts}|there are {count} {parts} in {the_thing}|{it} {is} {where}|{name} {moves} {place}|
  {name} {is} a {job}|{name} {is} a {job} from {place}|{it} {measures} {count} {units}|{we} {moved} {place} {when}|does {the_thing} have {parts}?|
  where is {the_thing}?|{we} have not {done} {object} yet|{name} met {name} {when}|{place} is {count} {units} from {place}
low_rating: >-
  {merely} {low} {stars}|{low} {stars} for {the_thing}|a {low_word}-star {thing}|{it} {is} a {poor_digit}/10|{it} {is} worth {low} {stars} at most|{merely} a {poor_digit}/10|
  {give} half a star|{it} {does_not} deserve {high} {stars}|{give} a {poor_grade}|{low} and a half {stars}|
  {low} {stars}|{give} {low} {stars}|{low} out of {scale}|{give} {low} out of {scale}|{low_digit}/{scale_digit}|{give} {low_digit}/{scale_digit}|
  {give} {poor_of_ten} out of {ten}|{poor_digit}/10|thumbs down|two thumbs down|{give} an F|{low} {stars} from me|if {we} could give {low} {stars} {we} would|{the_thing} gets {low} {stars}
high_rating: >-
  {fully} {high} {stars}|{high} {stars} for {the_thing}|a {high_word}-star {thing}|{it} {is} a {top_digit}/10|{it} {is} worth {high} {stars} at least|{fully} a {top_digit}/10|
  {give} four and a half {stars}|if {we} could give more than five {stars} {we} would|{give} a straight A|
  {high} {stars}|{give} {high} {stars}|{high} out of {five}|{give} {high} out of {five}|{high_digit}/5|{give} {high_digit}/5|{top_of_ten} out of {ten}|
  {give} {top_of_ten} out of {ten}|{top_digit}/10|thumbs up|two thumbs up|{give} an A+|{marks} marks|{high} {stars} from me|{the_thing} gets {high} {stars}

low: zero|one|1|0|two|2|one|1
low_word: one|two|zero|1
high_word: five|four|5
poor_grade: D|failing grade|D-|big fat zero
merely: just|barely|sadly|honestly|at best|maybe
fully: easily|absolutely|honestly|without a doubt|always|a full
low_digit: 0|1|2|1
poor_of_ten: one|two|three|1|2|3
poor_digit: 0|1|2|3
high: five|5|five|5|four|4|4.5
high_digit: 5|4|5|4.5
top_of_ten: ten|nine|eight|10|9|8
top_digit: 10|9|8|10
scale: five|5|ten|10
scale_digit: 5|10
five: five|5
ten: ten|10
stars: stars|star|stars
marks: full|top|high
give: I give it|we gave it|I would rate it|I'd give this|it deserves|my rating is|rating:|overall|I rate this|it gets|easily|a solid

it: "{the_thing}|{the_thing}|{the_thing}|it|this|that"
object: "{the_thing}|{the_thing}|it|this"
the_thing: the {thing}|the {thing}|this {thing}|my {thing}|their {thing}|our {thing}|the new {thing}
thing: >-
  film|book|story|plot|ending|acting|album|song|show|game|app|update|website|software|phone|laptop|camera|screen|battery|keyboard|printer|
  charger|speaker|headset|router|case|cable|product|device|blender|kettle|vacuum|mattress|sofa|chair|lamp|car|engine|bike|jacket|dress|fabric|
  hotel|room|bed|bathroom|pool|view|location|flight|seat|lounge|crew|airline|train|trip|tour|restaurant|food|meal|pizza|soup|coffee|breakfast|
  menu|service|staff|waiter|manager|delivery|packaging|support|price|quality|design|sound|course|teacher|lecture|doctor|clinic|treatment|
  bank|shop|gym|museum|concert|team|experience|purchase|setup|interface|manual|wifi|connection|performance|idea|place|
  battery life|customer service|sound quality|picture quality|build quality|tech support|shipping|warranty|refund|instructions|installation|size|
  weight|fit|color|material|zipper|sleeves|straps|length|stitching|shoes|handle|buttons|remote|lens|display|memory|storage|speed|fan|mouse|
  features|programs|graphics|volume|signal|power supply|drive|ports|settings|brakes|steering|mileage|legroom|check-in|boarding|baggage|
  parking|shower|towels|pillows|elevator|reception|snacks|drinks|toilets|seating|characters|dialogue|pacing|soundtrack|lyrics|cast|script|
  controls|levels|nurses|appointment|fees|subscription|scent|texture|taste|motor|filter|finish|value|cost
good: >-
  good|good|great|great|nice|excellent|amazing|wonderful|fantastic|enjoyable|impressive|pleasant|reliable|comfortable|helpful|friendly|useful|
  worth it|worth the money|fun|funny|interesting|clean|fresh|tasty|fast|easy to use|sturdy|beautiful|perfect|satisfying|convincing|
  memorable|special|professional|polite|accurate|intuitive|responsive|durable|well made|lovely|superb|brilliant|exciting|engaging|
  efficient|affordable|smooth|stable|welcoming|attentive|delicious|charming|clever|outstanding|the best|spacious
bad: >-
  bad|bad|terrible|awful|boring|dull|disappointing|annoying|slow|noisy|dirty|rude|uncomfortable|confusing|difficult|hard to use|overpriced|
  expensive|flimsy|bland|greasy|stale|ugly|useless|unreliable|buggy|laggy|tedious|painful|frustrating|
  horrible|poor|cramped|crowded|late|broken|unpleasant|predictable|complicated|wrong|clunky|sloppy|shabby|stressful|
  unfriendly|faulty|tiring|weak|lousy|mediocre|dreadful|irritating|unhelpful
treat: a success|a pleasure|a bargain|a joy|a delight|a winner|a good deal|an improvement
ordeal: a problem|a waste of money|a hassle|a letdown|a mess|a disaster|a mistake|a waste of time|a pain|a rip-off
excessive: small|loud|slow|expensive|salty|long|heavy|tight|hot|cold|short|complicated
pleased: happy|pleased|satisfied|impressed|thrilled|delighted|comfortable
upset: disappointed|unhappy|annoyed|frustrated|dissatisfied|let down|bored|upset
happier: happier|more pleased|more satisfied|more impressed
merit: charm|flavor|value|appeal|quality|imagination|comfort|style|substance|warmth|originality|soul
fault: complaints|problems|issues|trouble|regrets|glitches|delays|defects|difficulties|errors|crashes|hassles|flaws|faults|leaks|side effects|worries|hiccups
one_fault: complaint|problem|issue|glitch|dull moment|flaw|crash|delay|bad experience|regret|mistake
like: like|like|enjoy|love|recommend|trust|care for|want|appreciate|approve of
liked: liked|loved|love|enjoyed|recommend|adore|really like|highly recommend|appreciated
hated: hated|hate|disliked|regret buying|can't stand|really dislike|gave up on|was let down by
regret: regret|regret buying|regret choosing|hate|dislike|have a problem with|see anything wrong with
misbehave: disappoint|crash|leak|break|lag|freeze|fail|hurt|drag|overheat|let me down|get boring|smell|fall apart|cause problems
misbehaves: disappoints|crashes|leaks|breaks|lags|freezes|fails|hurts|drags|overheats|lets me down|gets boring|breaks down|causes problems
please: impress|deliver|satisfy|entertain|work|help|please|delight|amaze|convince
fails_to: fails to|failed to|doesn't|does not|didn't|did not|never managed to|won't
again: buy it again|come back|go back|order again|stay here again|use it again|watch it again|return to this place|book with them again|shop here again
be_sorry: regret it|be disappointed|be sorry|go wrong|be bored|find a better one
knock: complain|fault it|find any faults|say anything bad about it|go wrong with it|think of anything negative
rave: recommend|praise
moan: complain|worry|dislike|grumble
works: works|worked|runs|ran|performs|went
well: well|perfectly|great|flawlessly|like a charm|beautifully
often: always|often|constantly|still|just
expected: expected|wanted|was expecting
very: very|really|so|that|particularly|especially|exactly|terribly|quite|too
far_from: far from|anything but|hardly|by no means|in no way|not even remotely|nowhere near|no longer
in_the_least: at all|in the least|the least bit|even slightly|too|that|so
whatsoever: whatsoever|at all|so far|here|to speak of|anywhere
hardly: not|hardly|not possibly
much: much|a lot|so much|way
but: but|but|but|yet|but still|but overall|but in the end
although: although|though|even though|while|even if
However: However|Still|That said|Nevertheless|Even so
"no": no|no|zero|absolutely no|no real|no major|hardly any
any_: any|any real|the slightest
we: I|I|we
is: is|was
am: was|felt|ended up|remain
am_not: wasn't|was not|didn't feel|never felt|have not been|haven't been
is_not: is not|isn't|was not|wasn't|is really not|just isn't|hasn't been|ain't|is definitely not
was_not: wasn't|was not|isn't|is not
do_not: don't|do not|didn't|did not|really don't|would not|can't say I
does_not: doesn't|does not|didn't|did not|won't|will not
will_not: won't|will not|will never|would not|wouldn't|would never
cannot: can't|cannot|can not|couldn't
could_not: couldn't|could not
not_verb: not|never|hardly
never_had: never had|haven't had|have not had|didn't have|did not have|never ran into|didn't notice|have yet to find
has: has|had

plain: >-
  blue|black|grey|green|white|red|made of steel|made of wood|plastic|rectangular|round|electric|wireless|open on Sundays|in English|in stock|
  for adults|a rental|scheduled for noon|medium sized|the second one|from last year|sold separately|listed online|part of a series|on the list
comes: comes|came|arrived|starts|opens|closes|ships|was released|leaves|begins|was delivered|ends
when: on Monday|on Friday|yesterday|last week|in March|in October|at noon|at 9 am|this morning|in 2019|two days ago|after lunch|every Thursday|at six|next month
did: bought|ordered|saw|picked up|booked|installed|opened|used|checked|received|visited|paid for|asked about|looked at|moved|read about
done: tried|opened|seen|used|checked|installed|measured
count: two|three|four|five|one|ten|six|12|20|1|2|5|10|48|300
parts: buttons|ports|chapters|doors|floors|pages|settings|colors|sizes|rooms|tables|episodes|screws|seats|cables|sections|windows
where: on the second floor|next to the station|in the box|on the table|near the entrance|across the street|in {place}|on the left|upstairs|at the back
measures: measures|is about|covers|is roughly
units: miles|inches|meters|kilometers|feet
moves: lives in|works in|moved to|is flying to|was born in|is visiting|comes from|studied in
moved: drove to|flew to|went to|moved to|took the bus to|arrived in
job: teacher|nurse|driver|student|lawyer|cook|pilot|writer|farmer|dentist|journalist|manager

smile: 👍|👍|😀|😃|😄|😁|😊|🙂|😍|🥰|😘|🤩|🥳|😎|❤️|❤|💕|💖|💙|💚|💯|👏|🙌|🎉|👌|🔥|✨|🌟|🏆|😋|🤗|💪|😻|☺️|👍🏽|👍👍|😍😍😍|⭐⭐⭐⭐⭐|:)|:-)|:D|<3|=)|;)
frown: 👎|👎|😞|😔|😟|😠|😡|🤬|😢|😭|😩|😫|😖|😣|😤|😒|🙄|🤮|🤢|💩|💔|☹️|🙁|😕|🤦|🖕|😾|😿|😱|😰|🗑️|❌|👎🏽|👎👎|😡😡😡|:(|:-(|:'(|=(|:/
icon: 📦|🚗|📅|🏠|📱|✈️|📷|🕒|📍|🚆|📖|💻|🔌|🛒|☕|🎬
