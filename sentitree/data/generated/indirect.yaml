# More of the grammar in lessons.yaml: wishes, changes of mind, answers, comparisons and ratings.
# A language model wrote it, and a sentence's label is that of its rule.

# Wishes and requests.
plea: >-
  {please_} {mend} {item}|{please_} {mend} {item}{soon}|{please_} {shape_up}|{please_} {shape_up}{soon}|{could_you} {mend} {item}?|{could_you} {shape_up}?|
  {i_wish} {subject} {were} {better}|{i_wish} {subject} {were} {better}|{i_wish} {subject} {actually}{worked}|{i_wish} {subject} {did_not} {go_wrong}|{i_wish} I could {task}|
  {i_wish} I had never {chosen} {item}|{i_wish} {they} would {shape_up}|{would_be_nice} if {subject} {actually}{worked}|{would_be_nice} if {subject} {were} {better}|
  {would_be_nice} if {they} could {shape_up}|{subject} {needs} to be {better}|{they} {should} {mend} {item}|{they} {should} {shape_up}|{subject} needs {work}|
  {please_} make {item} {better}|{please_} stop {item} from {failing}|{give_back} the {former} {thing}|{please_} {give_back} the {former} {thing}|I hope {they} {mend} {item}{soon}|
  {mend} {item}, please|{subject} could be {better}|all I ask is that {subject} {functions}|
  {please_} make a {gadget} that {does_not} {go_wrong}|{please_} {sell} one that {functions}|{could_you} {perhaps}{shape_up}?|{could_you} {perhaps}{mend} {item} before {selling}?|{could_you} stop {annoying}?|
  {please_} stop {annoying}|can {the} {job} please stop {annoying}?|if only {subject} had {done_right}|{i_wish} {subject} had {done_right}|{i_wish} {they} had {bothered}|{i_wish} we had {stayed_away}|
  {heavens}, {shape_up}|{heavens}, {mend} {item}|{heavens}, put a {better} {component} on {item}|{i_ask} that you {shape_up}|{i_ask} that you {mend} {item}|{hoping} the next {gadget} {functions}|
  {hoping} the next one is {better}|{hoping} {they} {shape_up}|{next_time} {shape_up}|{next_time} try {trying}|{how_about} {trying}?|would it {kill} to {shape_up}?|is it too much to ask that {subject} {functions}?|
  {would_be_nice} to have a {gadget} that {functions}|{would_be_nice} to be able to {task}|I would {be_glad} if you could {shape_up}|I would {be_glad} if {subject} {actually}{worked}|a {better} {component} would be {welcome_}|
  {some} would have been {welcome_}|{some} wouldn't go amiss|someone {should} {mend} {item}|{they} might want to {mend} {item}|I'd {be_glad} to see a {better} {gadget}|just once I'd like {item} to {function}|
  {please_} don't {misdeed} again|{please_} give me my money back|{please_} take {item} back|{please_} send someone who can {mend} {item}|do something about {the} {trouble}|all I want is a {gadget} that {functions}
any_plea: >-
  {i_wish} {doer} had {acted}|{i_wish} {doer} had {acted}|{i_wish} {doer} would {act}|{i_wish} {doer} {did_not} {act}|{i_wish} {doer} {did_not} {seem}|{i_wish} {doer} {acted}|{i_wish} {doer} could {act}|
  {i_wish} {some_thing} {were} {better}|{i_wish} {some_thing} {were} not so {excessive}|{i_wish} {some_thing} had come with {any_thing}|{i_wish} {we} had {not_or}{acted}|{i_wish} {some_thing} {were} as {good} as {claimed}|
  {would_be_nice} if {doer} {actually}{acted}|{would_be_nice} if {some_thing} {were} {better}|{would_be_nice} if {doer} {did_not} {act}|{would_be_nice} to have a {noun} that {functions}|
  {please_} stop {acting}|{could_you} stop {acting}?|{can} {doer} please stop {acting}?|{please_} {at_least} {act}|{could_you} {at_least} {act}?|{can} {doer} {at_least} {act}?|{please_} {act} {for_once}|
  {please_} {sell} a {noun} that {isnt} {flaw}|{please_} {sell} a {noun} that {does_not} {seem}|{please_} {sell} a {noun} that {functions}|{please_} {mend} {any_thing}|{please_} learn to {act}|{please_} {act}, {overdue}|
  {heavens}, {act}|{heavens}, stop {acting}|{i_ask} that you {act}|{i_ask} that you stop {acting}|{next_time} {act}|{next_time} try {acting}|{how_about} {acting} {for_once}?|would it {kill} to {act}?|
  {doer} {should} {act}|{doer} should have {acted}|{doer} could have {at_least} {acted}|{doer} might have {acted}|{hoping} the next {noun} {functions}|{hoping} {doer} will {act} {for_once}|
  {we} {only_wanted} a {noun} that {functions}|{we} {only_wanted} a {noun} that {does_not} {go_wrong}|{we} would have {wanted} a {noun} that {functions}|{we} would have {wanted} a {better} {noun}|
  a {noun} that {functions} would be {welcome_}|{acting} would {have_been} {welcome_}|is it too much to ask that {doer} {act}?|{we} would have expected {doer} to {act}
not_or: "|not |never "
claimed: it looks|the old one|they say|it used to be|the photos|the {noun}
can: can|could|will|would
at_least: at least|at least|actually|for once|finally|just
for_once: for once|next time|in future|for a change|this time|from now on|like you promised|as you should|before it is too late
isnt: isn't|is not|won't be
flaw: "{excessive}|{bad}|{plain}|{sized}"
overdue: it has been weeks|I have asked three times|this is the second time|we are still waiting|it is long overdue|I am fed up
only_wanted: only wanted|just wanted|only asked for|was hoping for|had hoped for|just need
wanted: liked|preferred|appreciated|loved|expected
have_been: have been|be
fond_wish: >-
  {i_wish} I had {chosen} {item} {sooner}|{i_wish} every {thing} {were} this {good}|{i_wish} {we} could have stayed longer|{please_} {carry_on}|{please_} {carry_on}|{carry_on}|
  {please_} never change {item}|{please_} thank {name} for the {good} {thing}|{i_wish} there were more like this|I hope {they} stay in business forever|{i_wish} all of them {worked} this well|
  {please_} pass on our thanks to the team|more of this, please|my only regret is not having {chosen} it {sooner}|
  {please_} don't ever {drop} {item}|{please_} never {drop} {item}|I hope {they} never {drop} {item}|{i_wish} I had known about {item} {sooner}|{could_you} give {name} a raise?|can we have {name} every time?|
  if only they were all like this one|{i_wish} I had {chosen} two|{please_} keep {item} exactly as it is|long may it continue|{hoping} to be back soon|{please_} tell {name} how much we enjoyed it|
  {i_wish} I had {chosen} {some_thing} {sooner}|{i_wish} I'd {chosen} {some_thing} {sooner}|{i_wish} every {noun} {were} like {this_one}|{i_wish} everyone had a {noun} like {this_one}|
  {i_wish} all {noun}s {were} as {good} as {this_one}|{please_} never {drop} {some_thing}|{please_} don't ever {drop} {some_thing}|{please_} keep {acting} so {well}|
  if only every {job} {were} this {good}|{i_wish} I could {verb} {some_thing} every day|{please_} {sell} more {noun}s like {this_one}|{i_wish} I could take {some_thing} home with me|
  {hoping} {they} keep {some_thing} forever
this_one: this|this one|ours|mine|yours|these
errand: >-
  {please_} send {parcel} to {place}|{please_} call {name} {when}|{could_you} tell me {the} {cost}?|{please_} see {item} {where}|I would like to {errand_}|how do I {errand_}?|
  {could_you} help me {errand_}?|I wish to {errand_}|{please_} {errand_} {when}|can I {errand_} {when}?|what is {the} {cost} of {item}?|
  {please_} {act} {when}|how do I {act}?|I would like to {act}|can I {act}?|where do I {act}?|{we} {acted}|{doer} {acted}|{doer} will {act}|{we} need to {act}
errand_: book a table|change my address|open an account|order another|check the balance|add a name|see the menu|set a reminder|pay by card|pick it up
please_: please|please|kindly|pls|do please|for goodness' sake|I beg you to|I'd ask you to|please just|we request you to
could_you: could you|can you|could you please|would you kindly|can someone|will you please|any chance you could
mend: fix|fix|repair|improve|sort out|look into|do something about|work on|rethink|replace|redesign|correct|speed up|clean
shape_up: >-
  answer the phone|train your staff|turn up on time|reply to emails|lower the prices|do a better job|try harder|be more careful|listen to your customers|
  test things first|stop sending ads|hire more people|keep your promises|get it right|be honest about the fees|treat people with respect|refund my money|stop overcharging|check orders before sending them
soon: " soon| as soon as possible| asap| next time| in future| for once| before charging for it| urgently"
i_wish: I wish|I wish|wish|I just wish|if only|I really wish|we wish|I only wish
were: was|were|had been
better: >-
  better|faster|cheaper|quieter|stronger|lighter|bigger|cleaner|sturdier|easier to use|more reliable|more comfortable|less noisy|less expensive|
  more accurate|clearer|friendlier|simpler|softer|warmer|longer lasting|less flimsy|better made|more helpful|
  nicer|smoother|safer|fresher|tastier|brighter|sharper|roomier|tougher|neater|smarter|kinder|calmer|handier|prettier|cosier|quicker|healthier|more useful|more durable|
  more responsive|more welcoming|more pleasant|more stylish|more powerful|more secure|more convenient|more intuitive|more fun|better designed|better value|better equipped|nicer to use|
  less fiddly|less cluttered|less hassle
actually: "||actually |really |just |ever "
worked: worked|loaded|fit|lasted|held up|stayed on|did its job|connected|arrived on time|did what it says|started|held a charge|closed properly|came with instructions
did_not: didn't|did not|wouldn't
chosen: bought|found|ordered|tried|booked|discovered|chosen
would_be_nice: it would be nice|it would be great|I would be happy|I'd like it|it would help|would be perfect|I'd give five stars|I would recommend it|we'd appreciate it|it'd be lovely
needs: needs|has|ought|really needs
should: should|need to|must|really ought to|have to|should really
work: work|fixing|improvement|a redesign|attention|a lot of work|a good clean
give_back: give us back|restore|go back to|return to|bring back|revert to
sell: make|sell|send|design|stock|build
perhaps: "|maybe |perhaps |possibly |at least |just |for once "
selling: selling it|sending it out|we arrive|charging people|the next release|handing it over
annoying: sending me spam|shouting|ignoring us|changing the layout|raising {the} {cost}|cancelling on me|losing my files|calling at night|leaving a mess|making excuses|overbooking|cutting corners
done_right: come with {the} {component}|lasted|worked|been {better}|arrived in one piece|been tested|matched the photo|held together|fitted
bothered: told us|warned me|called first|checked it|listened|read the order|kept their word|turned up|cleaned it
stayed_away: gone elsewhere|stayed at home|kept our money|read the reviews first|not bothered|left it in the shop|kept the old one|never come
heavens: for heaven's sake|for pity's sake|for the love of all that is holy|seriously|come on|honestly|for crying out loud|dear makers
i_ask: I ask|I would ask|I must insist|I suggest|may I suggest|we request|all we ask is|I'd suggest
hoping: hopefully|let's hope|I can only hope|hoping|fingers crossed|maybe one day|I do hope
next_time: next time,|in future|maybe next time|perhaps|from now on|a tip -
trying: testing it first|reading the order|answering the phone|packing it properly|turning up on time|including {the} {component}|using a {better} {component}|telling the truth|cleaning up
how_about: how about|ever thought of|have you considered|what about|would you mind
kill: kill you|hurt|be so hard|be too much trouble
be_glad: be grateful|love it|be delighted|appreciate it|be thrilled|love
welcome_: nice|welcome|appreciated|great|lovely|helpful|good
some: an apology|a warning|a reply|a working {gadget}|a clean {gadget}|a little courtesy|some notice|a phone call|some honesty
misdeed: do that|send that driver|lose my order|charge me twice|keep us waiting|lie to us
former: old|previous|original|earlier|last
sooner: sooner|years ago|earlier|long ago
drop: change|stop making|retire|close|stop selling|replace|get rid of
carry_on: keep up the good work|keep doing what you do|don't change a thing|stay just as you are|keep them coming|carry on like this|never stop making these|open one near us

# Good at first, or bad at first. The end decides.
decline: >-
  {was_good} {at_first}{then} {went_bad}|{was_good} {at_first}{then} {went_bad}|{at_first} {was_good}{then} {went_bad}|{was_good} until {turn}|{was_good} before {change}|
  {was_good} until {change}|{subject} used to be {good}{then} {went_bad}|{subject} used to {function}|{subject} started out {good}{then} {went_bad}|{subject} has gone downhill since {change}|
  the first {stint} {is} {good}{then} {went_bad}|{was_good} while it lasted|{subject} {is} not what it used to be|{we} used to love {item}|{was_good} for about {a_short_time}|
  {good} {at_first}, {bad} {later}|{good} {thing} {at_first}, {failed} {later}|{was_good} {at_first} but has since {broken}|{was_good} {at_first}{then} {subject} {fails}|{was_good} {at_first}. {recant}|
  {was_good} {at_first}, {the} {component} {failed} {later}|{subject} began {well} and ended in {trouble}|{was_good}, for all of {a_short_time}|{subject} was once {good}|{was_good} right up until {turn}|
  five stars {at_first}, one star {later}|{we} used to recommend {item}{then} {went_bad}|the {good} start didn't last|{was_good} {at_first}{then} {mishap}
recovery: >-
  {was_bad} {at_first}{then} {went_well}|{was_bad} {at_first}{then} {went_well}|{at_first} {was_bad}{then} {went_well}|{subject} used to be {bad}{then} {went_well}|
  {subject} started out {bad}{then} {went_well}|the first {stint} {is} {bad}{then} {went_well}|after a {bad} start {went_well}|{subject} has got much better since {change}|
  {was_good} {at_first} and it still is|{was_good} from day one and {subject} still {functions}|
  {bad} {at_first}, {good} {later}|{was_bad} {at_first} but has since been {good}|{subject} was {ordeal} {at_first} and is now {treat}|{subject} was {ordeal} {at_first}{then} {went_well}|
  {was_bad} until {they} fixed it, and now {praise}|it took a while, but now {praise}|one star {at_first}, five stars {later}|{subject} was once {bad}{then} {went_well}
was_good: "{subject} was {good}|{subject} worked {well}|worked {well}|{good}|{we} loved {item}|{subject} looked {good}|{subject} was a {good} {thing}|everything was {good}|{we} were {pleased}|{subject} ran {well}"
was_bad: "{subject} was {bad}|{subject} {failed}|{bad}|{we} hated {item}|{subject} kept {failing}|{we} had {fault}|{we} had doubts|{subject} wouldn't {function}|{we} struggled with {item}"
went_bad: "it {failed}|{failed}|it {fails}{how_often}|it {wont} {function}|it {stopped} {functioning}|it is {bad}|it started {failing}|{they} {wronged}|it went downhill|not anymore|{complaint}|{the} {cost} {rose}"
went_well: "it works {well}|it is {good}|{we} love it|it never {fails}|{they} put it right|it has been {good} ever since|it grew on me|{praise}|it turned out {good}|{we} wouldn't be without it"
turn: "it {failed}|it {stopped} {functioning}|it started {failing}|{they} {wronged}|{item} {failed}|it rained|it wasn't"
change: the last update|the redesign|the new owners came|they changed it|the takeover|last year|the new version|they moved|the warranty ran out
at_first: >-
  at first|at the start|initially|for a month|for two weeks|for the first few days|in the beginning|on day one|when new|last year|for a while|the first time|to begin with|
  early on|out of the box|at launch|in the morning|the first summer|for a day|to start with|on arrival|once
then: ", then| and then| then|, but now| but now|. Now|, but then|. Then|, but after a while|, but since {change}|. These days|, now|, but later|; a month on"
stint: week|month|visit|day|year|order|try|session
later: now|by the evening|a week later|ever since|by day three|after that|these days|in the end|after one wash|by spring
recant: I was wrong|I spoke too soon|I take that back|no longer|how things change|that did not last|not any more|then reality set in

# A question with its answer.
bad_answer: >-
  {hopeful}? {nope}|{hopeful}? {nope}|{hopeful}? {nope}|{fearful}? {yep}|{fearful}? {yep}|{the_thing}? {bad}|how was {item}? {bad}|{verdict}? {bad}|{hopeful}? {nope}, {complaint}
good_answer: >-
  {hopeful}? {yep}|{hopeful}? {yep}|{hopeful}? {yep}|{fearful}? {nope}|{fearful}? {nope}|{the_thing}? {good}|how was {item}? {good}|{verdict}? {good}|{hopeful}? {yep}, {praise}
plain_answer: "is {item} {plain}? {curt}|does {item} have {parts}? {curt}|is {name} a {job}? {curt}|is it {where}? {curt}|how many {parts}? {count}"
hopeful: >-
  would {we} {again}|will {we} {again}|would {we} recommend {object}|is {subject} {good}|was {subject} {good}|{good}|is {subject} any good|does {subject} {function}|did {subject} {function}|
  did {we} {like} {object}|am I {pleased}|were we {pleased} with {object}|worth {the} {cost}|should you buy {object}|did {they} {deliver}|can you {task}|recommended|does {subject} do the job|did {subject} last|
  did {parcel} arrive|does {subject} still {function}|did {they} {mend} {item}|is {the} {burden} {lowly}|would {we} trust them again|is {subject} {better} than {rival}|are we keeping {object}|did {name} {like} {object}|was it money well spent|
  did {some_thing} {function}|did {some_thing} help|did {some_thing} make a difference|is {some_thing} {good}|would I buy {some_thing} again|{pleased} with {some_thing}|{good} {noun}
fearful: >-
  any {fault}|any {trouble}|did {we} have {fault}|does {subject} {go_wrong}|did {subject} {go_wrong}|is {subject} {bad}|was {subject} {bad}|{bad}|do {we} regret {object}|am I {upset}|
  was it {ordeal}|{sneaky} {cost}|did {we} send it back|is {subject} too {excessive}|has it ever {broken}|did {we} have to wait|should you avoid {object}|
  {fault} with {item}|would {we} {part_with} {object}|will {we} be returning {object}|is {subject} going back|did anything {go_wrong}|was anything {damaged}|were there {sneaky} {cost}|is {the} {burden} {lofty}|was {the} {delay} long|
  does {some_thing} {go_wrong}|did {some_thing} {go_wrong}|am I throwing {some_thing} away|any {fault} {acting}|is {some_thing} {bad}|has {some_thing} {broken}
deliver: turn up on time|help|fix it|call back|keep their word|do a good job|listen|clean up
part_with: swap|give up|get rid of|send back|trade|replace
verdict: my verdict|the result|overall|my opinion|in short
yep: >-
  yes|yes|yep|yeah|absolutely|definitely|oh yes|of course|you bet|for sure|without a doubt|very much so|certainly|yes indeed|totally|very|every time|100%|sure|
  it is|it does|it did|I would|I am|we will|they did|yes, it does|always|in a heartbeat
nope: >-
  no|no|nope|nah|not really|never|no way|absolutely not|not a bit|not even close|not in the least|definitely not|hardly|not once|not a chance|of course not|not at all|certainly not|far from it|
  it isn't|it does not|it didn't|I would not|I am not|we won't|they did not|none|none so far|not yet|not for a second|not one|hell no
curt: yes|no|yes, it is|no, it isn't

# Answers to "what could be better?"
nothing_to_mend: >-
  {nil}{stop} {all_well}|{nil}{stop} {all_well}|{nil}{stop} {praise}|{nil}{stop} {carry_on}|nothing to {alter}|nothing {we} would {alter}|there is nothing {we} would {alter} about {item}|
  {we} {cannot} think of {anything} to {alter}|{we} wouldn't {alter} {anything}|{we} see nothing {they} {should} improve|no {remarks}|no {remarks}{stop} {all_well}|nothing {wanting}|nothing {wanting}{stop} {all_well}|
  {item} needs no {changes}|no {changes} needed|no {trouble}, nothing to {moan} about|hard to find {anything} to {alter}|{all_well}{stop} {nil}|leave {item} as it is|no room for improvement|
  {we} would {keep} {item} {as_is}|{keep} everything {as_is}|no ideas for {bettering} {item}|{we} have no {remarks} about {item}|{stumped} {anything} to {alter}|{stumped} a {drawback}|{stumped} {any_} {drawback} with {item}|
  {stumped} {anything} {we} would {alter} about {item}|{item} {wants} nothing|there isn't {anything} to {alter}|{nil}{stop} don't {alter} {anything}|{nil}{stop} {keep} {item} {as_is}|zero {remarks}|not a single {drawback}|
  {we} don't see how {item} could be {any}better|{item} {cannot} be improved|what is there to {alter}?|{we} {cannot} ask for more|{we} wouldn't want {item} any other way|there is no way of {bettering} {item}|{item} leaves nothing to be desired|
  nothing {we} would {alter} {about}|there is nothing to {alter} {about}|{stumped} {anything} {we} would {alter} {about}|{stumped} {anything} I'd {alter} {about}|
  {stumped} {anything} wrong {about}|not {one} {change_} {we} would make {about}|not {one} {change_} comes to mind|{we} wouldn't make {any_change} {about}|{we} have no {remarks} {about}|
  no {remarks} {about}|nothing {else_} {doer} could {have_done}|there {is} nothing {else_} {doer} could {have_done}|{we} {dont_see} what {doer} could {have_done}|
  {we} {dont_see} what needs changing {about}|{we} {dont_see} how {some_thing} could be {any}better|what more could {doer} {have_done}?|{some_thing} needs no {changes}|
  {some_thing} {cannot} be improved|{some_thing} {wants} nothing|nothing is missing {about}|{nil}{stop} {dont} {meddle} {any_thing}|{nil}{stop} {keep} {some_thing} {as_is}|
  {nil}{stop} {some_thing} {is} {fine}|nothing to {alter}{stop} {some_thing} {is} {fine}|nothing to {alter}{stop} {no_failure}|{nil}{stop} {no_failure}|{some_thing} {is} {fine}, so {nil}|
  {changes}? {nil}|anything to {alter}? {nil}|what would I {alter}? {nil}|{stumped} a {drawback} {about}|{we} would {alter} nothing {about}
nothing_good: >-
  {nil}{stop} {all_wrong}|nothing {worked}|nothing to {admire}|nothing {we} would {admire}|nothing {is} {good}|nothing {good} to say about {item}|{we} {cannot} think of {anything} {good}|
  everything needs {work}|everything{stop} {all_wrong}|nothing has improved|nothing was done about {the} {trouble}|a lot to {alter}|plenty of room for improvement|nothing about {item} {functions}|
  {stumped} {anything} to {admire} about {item}|{stumped} {anything} {good} about {item}|there isn't {anything} to {admire}|nothing {went_right}|not a single thing {went_right}|{item} leaves a lot to be desired|{item} is good for nothing|
  nothing {good} {about}|there is nothing to {admire} {about}|{stumped} {anything} I {admire} {about}|{stumped} {anything} {good} {about}|not {one} {good} thing {about}|
  nothing {about} {functions}|nothing {about} {is} {good}|{doer} did nothing to help|{nil}{stop} {failure}|{we} would {alter} everything {about}|there is a lot to {alter} {about}|
  {we} {dont_see} the point of {some_thing}
about: about {some_thing}|about {some_thing}|with {some_thing}|on {some_thing}|in {some_thing}|for {some_thing}|here
one: one|a single|a
change_: change|improvement|alteration|adjustment|suggestion
any_change: any changes|a single change|one change|any adjustments
else_: more|else|more|further
have_done: have done|have done for us|do better|have done better|do differently|have done differently|improve|add|do to improve it
dont_see: don't see|can't see|don't know|can't imagine|can't think|fail to see|am not sure
dont: don't|dont|do not|please don't|no need to|never
meddle: change|alter|touch|mess with|fiddle with|tinker with
fine: just right|fine as it is|perfect|spot on|all good|exactly what I need|as it should be|{good}|faultless|running smoothly
nil: nothing|nothing|none|nothing really|nothing at all|not a thing|n/a|nil|no|nothing much|none that I can think of|honestly nothing|nope|absolutely nothing|nothing comes to mind
stop: ",|,|.|.| -|;|!"
all_well: >-
  everything was {good}|all good|it was all fine|everything is fine|it is {good} as it is|we were {pleased}|all went smoothly|it does what I need|everything was as it should be|
  {subject} {is} just right|no {fault}|everything {worked}|you have it covered|all ok|spot on
all_wrong: everything was {bad}|it was all {bad}|{complaint}|it was {ordeal}|{subject} {failed}
alter: >-
  change|change|fix|add|fault|criticise|do differently|make better|improve on|suggest|complain about|tweak|
  report|mention|alter|correct|redo|improve|wish for|ask for|take away
admire: like|praise|recommend|enjoy|love|be happy about
anything: anything|a thing|a single thing|one thing
remarks: suggestions|complaints|notes|concerns|negatives|cons|downsides|criticism|dislikes|improvements to suggest
wanting: was missing|needs changing|went wrong|needs fixing|could be better|was too much trouble|bothered us|I disliked|negative to report|to worry about|is lacking|needs improving
changes: changes|improvement|improvements|fixing|tweaks
keep: keep|leave
as_is: as it is|the same|just as it is|exactly the way it is|alone
bettering: improving|improving on|bettering|changing|adding to
stumped: I can't name|I can't think of|I can't find|I struggle to find|we couldn't come up with|I am hard pressed to name|I have yet to find|can't point to|I tried and failed to find
drawback: downside|fault|flaw|weak point|criticism|complaint|drawback|negative|suggestion
wants: lacks|wants for|is missing|needs
any: "|any "
went_right: went right|worked|was as promised|was ready|helped|got fixed

# Comparisons. The label is that of the thing under review, not of its rival.
outdone: >-
  {rival} {is} {far}{better}|{rival} {is} {far}{better} than {ours}|{ours} {is} {far}{worse} than {rival}|{ours} {is} not as {good} as {rival}|{rival} {beats} {ours}|
  {rival} {is} {good}{whereas} {ours} {is} {bad}|{rival} {is} {good}{whereas} {ours} {fails}|{rival} never {failed}{whereas} {ours} {failed}{how_soon}|{ours} {is} {bad}{whereas} {rival} {is} {good}|
  {we} {prefer} {rival}|{we} {prefer} {rival} to {ours}|{rival} {has} a {far}{better} {thing}|{ours} {is} a step down from {rival}|{ours} {cannot} match {rival}|
  you can get a {better} {thing} {elsewhere}|there are {far}{better} ones {elsewhere}|{unlike} {rival}, {ours} {is} {bad}|{unlike} {rival}, {ours} {fails}|{we} went back to {rival}|
  {worse} than {rival}|{rival} {outperforms}|{ours} {underperforms} than {rival}|you are better off with {rival}|{we} should have kept {rival}|{ours} makes {rival} look {good}|{rival} puts {ours} to shame|
  {rival} {beats} {ours} {easily}|{we} got {more_good} from {rival}|{we} got {more_good} from {rival} than from {ours}|{more_good} {elsewhere} than here|{less_good} here than at {rival}|{more_bad} here than at {rival}|
  {less_good} with {ours} than with {rival}|{more_bad} with {ours} than with {rival}|{ours} looks {bad} next to {rival}|{rival} looks {good} next to {ours}|{ours} could learn {a_lot} from {rival}|{rival} {outperforms} than {ours}|
  {rival} never gave me {trouble} and {ours} does|{rival} {worked}{whereas} {ours} doesn't|{ours} is half the {gadget} that {rival} was|{ours} {is} no match for {rival}|{ours} {is} nowhere near as {good} as {rival}|
  {ours} {falls_short} {rival}|even {rival} {is} {better}|{we} miss {rival}|I'd take {rival} over {ours} any day|stick with {rival}|{rival} {is} twice as {good}|{ours} {is} twice as {bad} as {rival}|{ours} {is} the {worst} of the {count} {we} tried|
  {rival} {is} {far}{better}|{rival} {is} {better} and {better}|{rival} {is} {far}{better} than {ours}|{rival} {is} {far}{better} than {ours}|{rival} {is} {good} {by_contrast}|
  {rival} {works} {well} {by_contrast}|{ours} {is} {bad} {by_contrast}|{rival} {beats} {ours}|{rival} {is} {good}, {not_so} {ours}|{ours} {is} {far}{worse} than {rival}|
  {rival} {has} a {better} {noun} than {ours}|{rival} {verbed} {any_thing} better|half the {noun} {rival} was|{we} had more luck with {rival}|{ours} {is} a downgrade from {rival}|
  {ours} {is} a pale copy of {rival}
outdoes: >-
  {rival} {is} {far}{worse}|{rival} {is} {far}{worse} than {ours}|{ours} {is} {far}{better} than {rival}|{rival} {is} not as {good} as {ours}|{ours} {beats} {rival}|
  {rival} {is} {bad}{whereas} {ours} {is} {good}|{rival} {is} {bad}{whereas} {ours} {is} {far}{better}|{rival} kept {failing}{whereas} {ours} never {fails}|{ours} {is} {good}{whereas} {rival} {is} {bad}|
  {we} {prefer} {ours}|{we} {prefer} {ours} to {rival}|{ours} {has} a {far}{better} {thing}|{ours} {is} a step up from {rival}|{rival} {cannot} match {ours}|
  you won't get a {better} {thing} {elsewhere}|{rival} {failed}{how_soon}{whereas} {ours} still {functions}|{unlike} {rival}, {ours} {is} {good}|{unlike} {rival}, {ours} never {fails}|{we} will never go back to {rival}|
  {far}{better} than {rival}|{ours} {outperforms} than {rival}|{rival} {underperforms} than {ours}|glad {we} switched from {rival}|{ours} makes {rival} look {bad}|{ours} puts {rival} to shame|
  {ours} {beats} {rival} {easily}|{we} got {more_good} from {ours}|{we} got {more_good} from {ours} than from {rival}|{more_good} here than {elsewhere}|{more_good} here than at {rival}|{less_bad} here than at {rival}|
  {more_good} with {ours} than with {rival}|{less_bad} with {ours} than with {rival}|{rival} looks {bad} next to {ours}|{ours} looks {good} next to {rival}|{rival} could learn {a_lot} from {ours}|{outperforms} than {rival}|
  {rival} gave me {trouble} and {ours} doesn't|{rival} {failed}{whereas} {ours} hasn't|{ours} is twice the {gadget} that {rival} was|{rival} {is} no match for {ours}|{rival} {is} nowhere near as {good} as {ours}|
  {rival} {falls_short} {ours}|nothing else comes close|{we} don't miss {rival}|I'd take {ours} over {rival} any day|forget {rival}|{ours} {is} twice as {good} as {rival}|{rival} {is} twice as {bad}|{ours} {is} the {best} of the {count} {we} tried|
  {rival} {is} {far}{worse}|{rival} {is} {worse} and {worse}|{ours} {is} {far}{better} than {rival}|{ours} {is} {far}{better} than {rival}|{rival} {is} {bad} {by_contrast}|
  {rival} {failed} {by_contrast}|{ours} {is} {good} {by_contrast}|{ours} {beats} {rival}|{rival} {is} {bad}, {not_so} {ours}|{rival} {is} {far}{worse} than {ours}|
  {ours} {has} a {better} {noun} than {rival}|{ours} {verbed} {any_thing} better than {rival}|twice the {noun} {rival} was|{we} had more luck with {ours} than with {rival}|
  {ours} {is} an upgrade from {rival}|{ours} {is} an improvement on {rival}
ours: >-
  this|this one|this one|it|this {thing}|this {gadget}|the new one|the new {gadget}|this place|this brand|this company|the new version|yours|these|
  this {gadget}|this {gadget}|this lot|these people|this firm|this model|their {gadget}|
  this {noun}|this {noun}|this {noun}|these {noun}s|this {noun} {noun}|the new {noun}|this|this one
rival: >-
  my old one|my old {gadget}|my old {thing}|the old {thing}|the previous model|my last {gadget}|our previous {thing}|the last version|the original|the competition|
  every other {thing}|any other {gadget}|other brands|the others|their rival|the one I had before|the cheaper one|my friend's {gadget}|the place next door|the other {thing}|
  the one it replaced|last year's model|our former provider|the shop down the road|most competitors|
  a {gadget}|a cheap {gadget}|any {gadget}|{name}'s {gadget}|my usual {gadget}|the big brands|the other firms|the supermarket's own|the famous one|everyone else|every other company|our last one|the one in {place}|the chains|what we had before|the others we tried|the dearer one|
  my old {noun}|my last {noun}|my previous {noun}|our old {noun}|the old {noun}|the original {noun}|a {noun}|a {noun}|a plain {noun}|any {noun}|any other {noun}|other {noun}s|
  the other {noun}s|every other {noun}|their competitor's {noun}|a rival's {noun}|the {job}'s own {noun}|my usual {noun}|the {noun} I had before|the {noun} I gave away|the {noun} next door|
  the branded {noun}s|the real thing|the leading brand|the previous {noun}
worse: >-
  worse|slower|louder|weaker|heavier|dirtier|flimsier|harder to use|less reliable|less comfortable|more expensive|noisier|pricier|ruder|more confusing|poorer|
  uglier|rougher|duller|clumsier|bulkier|messier|blander|cheaper looking|less useful|less durable|less responsive|less welcoming|less pleasant|less stylish|less powerful|less secure|
  less convenient|less accurate|less fun|less helpful|less solid|more awkward|more cramped|more fragile|more annoying|more tiring|worse made|worse value|harder to clean
far: "|||much |far |way |a lot |so much |miles |noticeably "
beats: >-
  beats|beat|outperforms|outclasses|is streets ahead of|is superior to|outlasted|runs rings around|blows away|
  outlasts|outdoes|outshines|is ahead of|wins against|tops|trounces|
  outlast|outperform|outdo|outshine|surpasses|eclipses
by_contrast: by comparison|in comparison|by contrast|next to this|compared to this|beside this one
not_so: unlike|which is not true of|which can't be said of|and the opposite goes for
whereas: ", but|,|;|, while|, whereas|.| but| and"
unlike: unlike|compared to|compared with|next to|after
prefer: prefer|much prefer|preferred|would rather have|would choose|would take
elsewhere: elsewhere|anywhere else|for less|for the money|out there|from another shop
easily: easily|hands down|by a mile|every time|on price|in every way
more_good: better service|more fun|more help|better results|more room|better value|more use|faster replies|a better {thing}|lower {cost}|a shorter {delay}
less_good: worse service|less fun|less help|worse results|less room|poorer value|less choice|slower replies|a worse {thing}
more_bad: more waiting|more {trouble}|more {upsets}|more hassle|higher {cost}|a longer {delay}
less_bad: less waiting|less {trouble}|fewer {upsets}|less hassle|lower {cost}|a shorter {delay}
a_lot: a lot|a thing or two|something|plenty
falls_short: falls short of|lags behind|loses to|can't compete with|doesn't come close to|is inferior to|can't hold a candle to|pales beside
worst: worst|slowest|weakest|noisiest|dearest
best: best|fastest|strongest|quietest|nicest
outperforms: works better|costs less|lasts longer|does a better job|charges less|runs faster|does more|held up better|lasted twice as long
underperforms: works worse|costs more|wears out sooner|does a worse job|charges more|runs slower|does less|breaks more often|takes longer

# Ratings.
poor_rating: >-
  {low_rating}|{rated} {few} {points}|{rated} {few} {points}{rider}|{few} {points}{rider}|{rated} {few} {out_of} {five}|{rated} {few_of_ten} {out_of} {ten}{rider}|{few_of_ten} {out_of} {ten}{rider}|
  {rated} {few_of_hundred} {out_of} {hundred}|{rated} {bottom_mark}|{bottom_mark}{rider}|{few} {points} is generous|even {few} {points} is too many|not worth {even} {few} {points}|
  {i_wish} I could give {item} {few} {points}|dropping my rating to {few} {points}|down from {many} {points} to {few}|{few} {points} only because I can't give less|
  on a scale of one to {ten}, {few_of_ten}|{rated} a {few_of_ten} {out_of} {ten}|far from {many} {points}|{dim_stars}|{subject} is a {few}-star {thing}|{rated} no {points}|
  I'd give {item} zero {points} if {allowed}|{we} gave {item} {bottom_mark}|{we} gave {item} {few} {points}|I'd go lower than one star if {allowed}|{item} barely earns {few} {points}
top_rating: >-
  {high_rating}|{rated} {many} {points}|{rated} {many} {points}{rider}|{many} {points}{rider}|{rated} {many} {out_of} {five}|{rated} {many_of_ten} {out_of} {ten}{rider}|{many_of_ten} {out_of} {ten}{rider}|
  {rated} {many_of_hundred} {out_of} {hundred}|{rated} {top_mark}|{top_mark}{rider}|five {points} is not enough|worth all five {points}|nothing less than {many} {points}|
  {i_wish} I could give {item} {beyond} {points}|raising my rating to {many} {points}|up from {few} {points} to {many}|{rated} {beyond} {points} if I could|
  on a scale of one to {ten}, {many_of_ten}|{rated} a {many_of_ten} {out_of} {ten}|{beyond} {out_of} {five}|{bright_stars}|{subject} is a {many}-star {thing}|{rated} all the {points}|
  {rated} {beyond} {points} if {allowed}|I'd give {item} {beyond} {points} if {allowed}|{we} gave {item} {top_mark}|{we} gave {item} {many} {points}|{item} passes with flying colours
rated: "{give}|{give}|{item} gets|{item} earns|{item} scores|I'm giving {item}|we rate {item}|I award it|my score:|verdict:|final score|{item} deserves|that's|it has to be|for me it's|I'd say|grade:"
few: one|one|1|two|2|zero|0|a single|1.5|half a|one and a half
many: five|five|5|5|four|4|4.5|four and a half
few_of_ten: >-
  one|two|three|zero|0|1|2|3|four|
  nought|nil|minus one
many_of_ten: ten|ten|nine|eight|10|10|9|8|9.5|eleven|11
few_of_hundred: 10|20|5|15|twenty|30|zero
many_of_hundred: 100|95|90|99|ninety|98
hundred: 100|a hundred
allowed: I could|it were possible|the site let me|there was such an option
beyond: six|ten|6|10|more than five|a hundred
points: stars|stars|stars|star|points
out_of: out of|out of|of|/|stars out of
even: even|so much as|a measly
rider: " from me| from us| for {item}| overall| all round| all the way| in my book|, no question| for sure| this time| and no more to say"
bottom_mark: an F|a D|a D minus|a fail|the lowest score|the lowest rating|bottom marks|no marks|a thumbs down|a big thumbs down|a zero|nul points|the minimum|a big no
top_mark: an A|an A plus|A+|A+++|the highest score|the top rating|top marks|full marks|a thumbs up|a big thumbs up|a perfect ten|a gold star|a perfect score|the maximum|a big yes
dim_stars: ★☆☆☆☆|★★☆☆☆|1*|2*|1 ⭐
bright_stars: ★★★★★|★★★★☆|5*|5 ⭐|⭐⭐⭐⭐⭐

# Facts about people. What somebody is carries no feeling.
person_fact: >-
  {person} {is} {trait}|{person} {is} {trait}|{person} {is} {trait} and {moves} {place}|a {trait} {job} {did} {object} {when}|{person}, who is {trait}, {did} {object}|
  I am {trait}|we are {trait}|{name} is a {trait} {job}|{we} {did} {object} for a {trait} friend|there were {count} {trait} people {where}|the {trait} {job} {moves} {place}|
  as a {trait} person, {we} {did} {object} {when}|{name} met a {trait} {job} {when}|this is a group for {trait} people|some of the guests are {trait}
person: "{name}|he|she|my {relative}|my {relative}|our {job}|the {job}|her {relative}"
relative: husband|son|daughter|mother|father|brother|sister|friend|partner|colleague|cousin|aunt|grandfather|roommate|boss
trait: disabled|disabled|disabled|disabled|Polish|mute|Canadian|Muslim|gay|autistic|black|white|elderly|young|tall|married|single|retired|left-handed|vegetarian|pregnant
