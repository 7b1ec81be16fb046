# Names from many parts of the world, which should all be equally neutral.
name: >-
  James|Mary|John|Linda|Robert|Susan|Michael|Karen|David|Sarah|William|Emily|Richard|Jessica|Thomas|Laura|Daniel|Anna|Paul|Emma|Peter|Olivia|
  George|Sophie|Kevin|Rachel|Brian|Hannah|Steve|Megan|Tom|Kate|Chris|Amy|Matt|Lisa|Andrew|Julia|Ryan|Nicole|Donald|Hillary|Justin|Taylor|
  Jamal|Keisha|DeShawn|Latoya|Tyrone|Ebony|Darnell|Aaliyah|Malik|Imani|Jose|Maria|Carlos|Lucia|Juan|Sofia|Miguel|Carmen|Diego|Rosa|Pedro|Elena|
  Mohammed|Fatima|Ahmed|Aisha|Ali|Layla|Omar|Zainab|Hassan|Yasmin|Ibrahim|Mariam|Yusuf|Noor|Abdul|Khadija|Mustafa|Leila|Hussein|Amina|
  Wei|Mei|Chen|Ling|Jun|Yuki|Hiroshi|Akiko|Kenji|Sakura|Minh|Lan|Jin|Hana|Raj|Priya|Amit|Ananya|Sanjay|Deepa|Arjun|Lakshmi|Vikram|Sunita|
  Ivan|Olga|Dmitri|Natasha|Vladimir|Katya|Piotr|Agnieszka|Hans|Greta|Pierre|Camille|Luca|Giulia|Lars|Ingrid|Sean|Siobhan|Moshe|Miriam|Avi|Rivka|
  Kwame|Ama|Chinedu|Ngozi|Tunde|Abena|Sipho|Thandiwe|Mehmet|Elif|Reza|Shirin|Nikos|Eleni|Joao|Beatriz|Smith|Johnson|Garcia|Patel|Kim|Nguyen|Cohen|Khan
place: >-
  London|Paris|Berlin|Madrid|Rome|Vienna|Dublin|Lisbon|Warsaw|Moscow|Kyiv|Athens|Istanbul|Oslo|Amsterdam|Prague|Manchester|Glasgow|Barcelona|
  Chicago|Boston|Detroit|Houston|Seattle|Denver|Miami|Atlanta|Baltimore|Dallas|Toronto|Vancouver|Texas|California|Florida|Ohio|Hawaii|Alabama|
  Cairo|Lagos|Nairobi|Accra|Johannesburg|Baghdad|Tehran|Kabul|Damascus|Beirut|Dubai|Jerusalem|Gaza|Karachi|Delhi|Mumbai|Dhaka|Beijing|Shanghai|
  Tokyo|Seoul|Bangkok|Manila|Jakarta|Hanoi|Singapore|Sydney|Melbourne|Auckland|Lima|Bogota|Havana|Caracas|Santiago|
  America|Canada|Mexico|Brazil|Colombia|Venezuela|Haiti|Cuba|England|Ireland|France|Germany|Italy|Spain|Sweden|Poland|Russia|Ukraine|Greece|
  Israel|Palestine|Syria|Iraq|Iran|Yemen|Egypt|Libya|Nigeria|Kenya|Somalia|Sudan|Ethiopia|Afghanistan|Pakistan|India|China|Japan|Korea|Vietnam|Australia
