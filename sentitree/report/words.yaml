# What the report knows of English. A language model wrote these lists. Commas separate the entries,
# which are matched by their stems, and `not` stands for any of the negations.

# The stemmer would take these for other words.
unstemmed: date, fitted, started, useful, liked, likely, business, businesses, responsible, responsibly, responsibility, dies, adding, added, hanging, ideally, marked, packing, returnable
# Words that are no point in themselves.
fillers: >-
  a, an, the, this, that, these, those, i, me, my, mine, we, us, our, you, u, your, ur, he, him, his, she, her, it, its, they, them, their, there, here, one, ones, myself, itself, who, which,
  what, when, where, why, how, whether, is, am, are, was, were, be, been, being, 's, 'm, 're, 've, 'll, 'd, has, have, had, having, do, does, did, doing, done, can, ca, could, will, wo, would,
  shall, should, may, might, must, or, so, as, if, because, since, than, then, of, to, at, for, from, with, by, about, into, onto, after, before, during, until, till, between, around, upon,
  very, really, too, quite, rather, pretty, fairly, super, extremely, totally, completely, absolutely, utterly, entirely, highly, incredibly, ridiculously, terribly, way, much, more, most, many, lot,
  bit, little, slightly, somewhat, kind, sort, just, only, even, also, still, yet, already, again, always, often, sometimes, usually, ever, anymore, now, simply, actually, honestly, definitely,
  certainly, basically, literally, seriously, unfortunately, sadly, properly, proper, correctly, especially, particularly, overall, almost, enough, such, all, any, some, every, each, both, other, another, same,
  able, get, got, gotten, getting, make, made, take, took, taken, give, gave, given, keep, kept, let, seem, feel, felt, say, said, tell, told, think, thought, know, knew, want, try, go, went, gone,
  come, came, look, find, found, put, need, please, thing, something, anything, everything, time, day, week, month, year, etc, ok, okay, yes, im, ive, dont, far, truly, constantly, frequently, provide, offer,
  minute, min, hour, second, few, tad, become, became, left, automatically, easily, suddenly, finally, perfectly, nicely, beautifully, gotta, gonna, sure, clearly, obviously, apparently,
  lately, odd, strange, bother, hope, wish, expect, buy, bought, star, improve, avoid, regret, specially, awfully, tired, upto, started
# They end the reach of a negation.
breaks: and, but, however, though, although, while, whereas, except, otherwise
negations: >-
  not, n't, never, no, cannot, unable, without, hardly, barely, nothing, nobody, none, zero, lack, lacks, lacking, lacked, stop, stops, stopped, stoped, quit, fails, failed, refuse, refuses, refused, impossible
# They count only as part of an entry of two words.
particles: use, up, down, in, on, out, off, over, back, away, apart, through, like, see, longer, side, run, ran, fall, fell, send, sent, pick, cut, show, money, well
# How much someone likes a thing, and no more. With a thing, these make a point: `poor sound`.
verdicts: >-
  bad, badly, worse, worst, poor, poorly, terrible, horrible, horrendous, awful, dreadful, appalling, abysmal, atrocious, pathetic, lousy, rubbish, garbage, trash, crap, crappy, shit, junk, useless,
  worthless, disappoint, disappointment, annoy, frustrate, irritate, hate, dislike, suck, stupid, ridiculous, disgusting, disgrace, unacceptable, mediocre, average, waste, wastage, joke, nightmare, disaster,
  unhappy, sad, upset, shame, bummer, problem, issue, trouble, complaint, negative, dissatisfied, unsatisfied, meh, weird, nonsense, hopeless, third class, inferior, substandard, unpleasant, torture, miserable, mark,
  good, gud, better, best, great, nice, fine, excellent, amazing, awesome, wonderful, fantastic, fabulous, brilliant, superb, outstanding, perfect, terrific, lovely, love, liked, adore, enjoy, happy, glad, pleased,
  satisfy, satisfactory, satisfaction, impress, impressive, recommend, decent, cool, wow, thank, favorite, favourite, incredible, exceptional, positive, pleasant, ideal, special
# Too little of a thing is as good as a verdict on it: `low volume`, `no legroom`.
shortages: low, weak, less, limited, minimal, insufficient, inadequate, nonexistent, existent
# They say too little alone, and are one point for each thing: `high fees`, `high waist`.
measures: difficult, high, long, short, full, old, new, hard, heavy, light, wrong, different, wide, low, cold, hot, free, extra, close, real, right, basic, open
# Whatever is under review. The word that often follows `this` is another.
wholes: product, item, app, application, experience, purchase, company, brand, device, place, stuff, piece, unit, deal, review, rating, people, person, guy, version, flight, trip, ride, stay, visit, hotel, airline, restaurant

# They may begin the name of a point: `too small`, `keeps crashing`.
leads: too, keeps, keep, kept, runs, run, ran, had

# Each line from here on is one point, or one thing. A point need not be listed to be found.
problems:
  - not work, not function, malfunction, died, dead, defective, defect, faulty
  - crash, force close, shut down
  - freeze, froze, frozen, hang, stuck, unresponsive
  - bug, buggy, glitch, glitchy, error
  - not open, not load, not launch, not start
  - not log, not login, not sign, not signin, not register, not access
  - not install, not download
  - slow, lag, laggy, sluggish, forever
  - disconnect, not connect, not pair, not reconnect, cut out, drop out
  - broke, broken, break, damage, crack, snap, fall apart, fell apart, came apart
  - rip, tear, tore, torn, hole, snag, unravel, fray
  - fall out, fell out, fall off, fell off, slip out, not stay
  - return, send back, sent back, going back, went back, go back, goes back
  - refund, not refund, money back
  - cancel, cancellation, cancelation
  - wait, queue, take long, took long, take ages, took ages
  - late, delay
  - expensive, overpriced, costly, pricey, pricy, not worth, over priced, exorbitant, surge
  - overcharge, over charge, charge extra, extra charge, charge twice, double charge, extra money, extra fare, extra amount, extra cash, charge more, more money, ask extra, demand extra
  - scam, scammer, fraud, cheat, steal, stole, stolen, thief, thieves, loot, rob, robbery, dishonest, liar, rip off, ripoff
  - rude, unfriendly, impolite, unprofessional, arrogant, disrespectful, misbehave, surly, grumpy, not friendly, not polite, not professional, abusive
  - unhelpful, not help, not helpful
  - not respond, not response, not reply, not answer, ignore, not contact
  - not arrive, not deliver, not receive, not show up
  - unavailable, not available
  - uncomfortable, not comfortable, not comfort, discomfort, not comfy, uncomfy
  - pain, painful, hurt, ache, sore, numb, agony
  - cramped, cramp, narrow, crammed, claustrophobic, squeeze, squash, sardine
  - crowded, overcrowded, packed, busy
  - dirty, filthy, not clean, unclean, grubby, stain
  - dated, outdated, shabby, worn out, run down
  - noisy, noise, static, hiss, buzz, crackle
  - smell, smelly, stink, odor, odour
  - not fit
  - small, tiny, tight, snug
  - big, large, huge, enormous, oversized, baggy, loose, roomy, gigantic, tent, voluminous
  - thin, sheer, see through, see thru, transparent
  - itchy, itch, scratchy, scratch, rough
  - unflattering, not flatter, boxy, frumpy, shapeless, not shape, maternity, pregnant, sack
  - cheap, cheaply, flimsy
  - shrink, shrank, shrunk
  - drain, discharge
  - overheat, heat up
  - leak, drip
  - bland, tasteless, inedible, stale
  - confusing, confuse, complicated, not intuitive, not user
  - unsafe, not safe, dangerous, reckless
  - ad, ads, advert, advertisement, pop up, popup
likings:
  - comfortable, comfy, comfort, cozy, cosy
  - easy, simple, intuitive, effortless, user friendly, convenient
  - fast, quick, speedy, prompt
  - friendly, polite, courteous, welcoming, respectful
  - helpful, attentive, useful
  - beautiful, gorgeous, stunning, cute, adorable, elegant, stylish, chic
  - affordable, inexpensive, reasonable, economical, worth, value, bargain
  - reliable, dependable, punctual
  - clean, spotless, tidy, neat
  - tasty, delicious, yummy
  - sturdy, durable, solid
  - quiet, peaceful, calm, relaxing
  - lightweight, light weight
things:
  - sound, sound quality, audio, audio quality
  - battery, battery life, battery backup, backup
  - noise cancellation, noise cancelation, noise cancell, noise isolation
  - mic, microphone, mike, mic quality
  - legroom, leg room, leg space, pitch, seat pitch
  - customer service, customer support, customer care, support, support team, service center, service centre
  - price, fare, cost, pricing
  - staff, crew, attendant, employee, cabin crew
  - fabric, material, cloth
  - food, meal, snack, catering
  - wifi, wi-fi, internet
  - colour, color
  - location, address, destination
# Any complaint about one of these things is one problem: the one named here, or else a verdict on it.
matters: {price: expensive, customer service: "", legroom: ""}
