# Sentences whose polarity is plain, by what they test. A language model wrote and labelled them, apart
# from the grammar of `Lessons`. No model trains on them.
negated complaints:
  positive:
    - No complaints from this household.
    - The film is never boring.
    - Not a bad film at all.
    - Honestly, I can't find a single thing wrong with it.
    - Six months in and it hasn't let me down once.
    - The sauce was not bland in the slightest.
    - You won't be disappointed by this little radio.
    - We had no trouble at all getting a refund.
    - These boots don't hurt my feet.
    - The sequel did not disappoint.
    - There wasn't a dull minute in the whole play.
    - I have zero regrets about switching.
    - Checkout was painless, with no annoying surprises.
    - The nurses were never rude to us.
    - Assembly was not difficult at all.
    - It has never crashed on me.
    - Nothing bad to say about this landlord.
    - I don't regret a penny of it.
    - The cabin was far from uncomfortable.
    - Not bad for the price!
    - So far no issues with the zipper or the seams.
    - Her new novel isn't the least bit tedious.
    - I really can't complain about the mileage.
    - The tent survived the storm without a single leak.
    - This was no waste of time.
    - The kids were not bored for a second.
    - My skin doesn't feel greasy or irritated.
    - It's not overpriced, and it's not flimsy either.
    - I couldn't fault the dessert.
    - They never fail to make me smile.
negated praise:
  negative:
    - It isn't great.
    - The burgers here are not good.
    - I did not enjoy a single chapter.
    - Nobody at the desk was helpful.
    - This is not what I would call a quality towel.
    - I wouldn't recommend this dentist to anyone.
    - The jokes just aren't funny.
    - Sadly the straps are not very strong.
    - We were not impressed by the buffet.
    - Not worth the drive.
    - The sheets didn't look clean.
    - I can't say that I liked the finale.
    - It was never a pleasant place to work.
    - There is nothing charming about this town.
    - The instructions are anything but clear.
    - Not their best album.
    - My daughter doesn't like the taste at all.
    - The lid does not fit properly.
    - I'm not happy with how this turned out.
    - Hardly a masterpiece.
    - We will not be returning.
    - The mechanic was neither honest nor skilled.
    - I don't think the upgrade is any good.
    - None of the characters is likeable.
    - The signal is no longer reliable.
    - This wasn't a fun evening.
    - The earbuds are not comfortable for long.
    - I never felt welcome there.
    - It doesn't work as well as they claim.
    - No fun, no thrills, no point.
contrast:
  positive:
    - The queue was long, but the ramen was absolutely worth it.
    - It's a bit heavy, but I love it.
    - The plot is thin, but the cast is funny and never dull.
    - Although the room was tiny, we had a wonderful stay.
    - I was skeptical at first, but this cream really works wonders.
    - The box arrived dented, yet the speaker sounds fantastic.
    - Pricey, but superb.
    - The first act drags; however, the ending is magnificent.
    - Despite the rain, the festival was a blast.
    - Parking is a nightmare but the doctors are excellent.
    - I expected to hate it, but it's my favourite game this year.
    - The decor is dated, but the owners are lovely people.
    - Setup took ages, but now it runs beautifully.
    - Even though it's loud, this is a great dishwasher.
    - The critics panned it, but I had a great time.
  negative:
    - The view is lovely, but the food was inedible.
    - It looks great, but it broke within a week.
    - Nice staff, but the room was filthy.
    - Although the actors try hard, the script is dreadful.
    - I wanted to love this book, but it bored me to tears.
    - The price is fair, yet the quality is appalling.
    - Pretty, but useless.
    - The starter was fine; however, the main course was a disaster.
    - Despite the glowing reviews, our visit was miserable.
    - Shipping was quick but the shoes fell apart.
    - The graphics are gorgeous, but the game is a chore.
    - I liked the old version, but this one is terrible.
    - It started well, but the second half is a mess.
    - Even though it's cheap, it's a waste of money.
    - My friends adore this bar, but I found it awful.
typing:
  positive:
    - this is sooooo goood
    - LOVED EVERY MINUTE
    - absolutly amazng service
    - cant wait to go back!!!
    - wasnt bad at all
    - its realy realy nice
    - best purchase everrrr
    - excelent qualty, thx
    - didnt disappoint
    - Fish &amp; chips were delicious
    - i luv this phone
    - awsome product
    - beautifull place , freindly people
    - It&#39;s wonderful
    - greeeeat show
  negative:
    - It isnt great.
    - this is sooooo baaaad
    - WORST HOTEL EVER
    - terible custmer service
    - dont waste ur money
    - doesnt work
    - very dissapointed
    - i didnt like it
    - horible experiance
    - wouldnt recomend
    - It isn&#39;t good
    - booooring
    - awfull food , rude staf
    - wont be coming back
    - ugh i haaate mondays
emoji:
  positive: ["👍🏻", "😍😍", "💜", "😊😊", "🎉🎉🎉", "👏🏾", "😇", "💗", "Payday :)", "New haircut 😍", "Got the tickets 🎉",
    "Sunday brunch 😋", "Just landed in Oslo 😀", "These headphones 🔥🔥", "My order came today 👍"]
  negative: ["👎👎👎", "😡😡", "😥", "😭😭", "👿", "👎🏿", "😓", "🥺💔", "Monday :(", "New haircut 😩", "Got the bill 😡",
    "Sunday brunch 🤢", "Just landed in Oslo 😒", "These headphones 💩", "My order came today 👎"]
ratings in words:
  positive:
    - Five stars, hands down.
    - Ten out of ten, no notes.
    - A well-earned five stars for this bakery.
    - 10/10 would stay again
    - I'd rate the course nine out of ten.
    - This gets all five stars from our family.
    - Two thumbs way up.
    - Top marks for the plumber.
    - 5 big stars!!
    - I would give six stars if I could.
    - Definitely a 9/10.
    - Four and a half stars.
    - A five-star stay.
    - Grade A.
    - For me it is a 5 out of 5.
    - Our hosts earned every one of their five stars.
    - Straight tens across the board.
    - Put me down for four stars.
    - Score 9 out of 10, will order again.
    - Nothing less than five stars will do for this guide.
  negative:
    - One star, no notes.
    - Zero out of ten, if you ask me.
    - A single star is all this garage deserves.
    - 1/10 would not stay again
    - I'd rate the course two out of ten.
    - This gets just one star from our family.
    - Big thumbs down.
    - Zero stars for the plumber.
    - 1 whole star!!
    - I would give no stars if I could.
    - Definitely a 2/10.
    - Only two stars.
    - A one-star stay.
    - Grade F.
    - For me it is a 1 out of 5.
    - Our hosts earned their one star.
    - Three out of ten, and that is generous.
    - Put me down for two stars.
    - Score 1 out of 10, will not order again.
    - Even one star is too many for this guide.
neutral facts:
  neutral:
    - The parcel weighs two kilograms.
    - Our meeting was moved to Wednesday.
    - She takes the number 14 bus to the office.
    - The library has three reading rooms.
    - Water boils at 100 degrees Celsius.
    - I ordered the chicken and my wife had the fish.
    - This model uses two AA batteries.
    - The documentary runs for ninety minutes.
    - Checkout is at eleven.
    - He parked behind the post office.
    - The report will be published in June.
    - My sister has the same one in beige.
    - The river flows north into the lake.
    - You can pay by card or in cash.
    - The shirt is sixty percent cotton.
    - We sat by the window.
    - Version 3 replaced version 2 last spring.
    - What time does the pharmacy open?
    - The council has nine members.
    - It does not include a memory card.
    - They are based in Rotterdam.
    - I usually read on the train.
    - The form must be signed on page four.
    - Gate B12 is to the right of the stairs.
    - The recipe calls for three eggs.
    - Her second novel is set in 1920.
    - The cable plugs into the back.
    - I am five foot six and took a medium.
    - Tickets go on sale tomorrow.
    - The company employs about 400 people.
