# Common knowledge. Distractors come from other rows, so no row's answer may also fit another row.

- id: neighbouring-day
  kind: choice
  skill: everyday-knowledge
  text:
    - "Which day of the week comes right {{ day.side }} {{ day.given }}?"
    - "What is the day {{ day.side }} {{ day.given }} called?"
    - "If today is {{ day.given }}, what day is one day {{ day.side }} today?"
  slots:
    day:
      - {given: Monday, side: after, name: Tuesday}
      - {given: Tuesday, side: after, name: Wednesday}
      - {given: Wednesday, side: after, name: Thursday}
      - {given: Thursday, side: after, name: Friday}
      - {given: Friday, side: after, name: Saturday}
      - {given: Saturday, side: after, name: Sunday}
      - {given: Sunday, side: after, name: Monday}
      - {given: Monday, side: before, name: Sunday}
      - {given: Tuesday, side: before, name: Monday}
      - {given: Wednesday, side: before, name: Tuesday}
      - {given: Thursday, side: before, name: Wednesday}
      - {given: Friday, side: before, name: Thursday}
      - {given: Saturday, side: before, name: Friday}
      - {given: Sunday, side: before, name: Saturday}
    b: {like: day}
    c: {like: day}
    d: {like: day}
  require: ["not (day.given in [b.name, c.name, d.name])"]
  choices: ["{{ day.name }}", "{{ b.name }}", "{{ c.name }}", "{{ d.name }}"]
  answer: "{{ day.name }}"

- id: month-by-position
  kind: choice
  skill: everyday-knowledge
  text:
    - "What is the {{ month.place }} month of the year?"
    - "Which month comes {{ month.place }} in the calendar year?"
    - "Counting from the start of the year, which month is the {{ month.place }}?"
    - "What is the name of the year's {{ month.place }} month?"
  slots:
    month:
      - {place: third, name: March}
      - {place: fourth, name: April}
      - {place: fifth, name: May}
      - {place: sixth, name: June}
      - {place: seventh, name: July}
      - {place: eighth, name: August}
      - {place: ninth, name: September}
      - {place: tenth, name: October}
      - {place: eleventh, name: November}
      - {place: twelfth, name: December}
      - {place: first, name: January}
      - {place: second, name: February}
    b: {like: month}
    c: {like: month}
    d: {like: month}
  choices: ["{{ month.name }}", "{{ b.name }}", "{{ c.name }}", "{{ d.name }}"]
  answer: "{{ month.name }}"

- id: tool-for-task
  kind: choice
  skill: everyday-knowledge
  text:
    - "Which tool is used to {{ tool.task }}?"
    - "You need to {{ tool.task }}. What do you use?"
    - "What is the usual tool when people {{ tool.task }}?"
  slots:
    tool:
      - {task: drive in a nail, name: a hammer}
      - {task: cut a plank in two, name: a saw}
      - {task: dig a hole in the garden, name: a spade}
      - {task: tighten a nut, name: a wrench}
      - {task: sweep the floor, name: a broom}
      - {task: sew on a button, name: a needle}
      - {task: gather fallen leaves into a pile, name: a rake}
      - {task: serve soup, name: a ladle}
      - {task: beat eggs, name: a whisk}
      - {task: shave a beard, name: a razor}
      - {task: open a bottle of wine, name: a corkscrew}
      - {task: shred cheese, name: a grater}
      - {task: drain pasta, name: a colander}
      - {task: remove pencil marks, name: an eraser}
      - {task: unblock a toilet, name: a plunger}
    b: {like: tool}
    c: {like: tool}
    d: {like: tool}
  require:                  # leaves can be swept up too
    - "not (tool.name == 'a rake' and 'a broom' in [b.name, c.name, d.name])"
  choices: ["{{ tool.name }}", "{{ b.name }}", "{{ c.name }}", "{{ d.name }}"]
  answer: "{{ tool.name }}"

- id: job-by-duty
  kind: choice
  skill: everyday-knowledge
  text:
    - "What do you call a person whose job is to {{ job.duty }}?"
    - "Who is paid to {{ job.duty }}?"
    - "Whose job is it to {{ job.duty }}?"
  slots:
    job:
      - {duty: fix leaking pipes, name: a plumber}
      - {duty: fly planes, name: a pilot}
      - {duty: treat toothache, name: a dentist}
      - {duty: make bread, name: a baker}
      - {duty: repair car engines, name: a mechanic}
      - {duty: cut hair, name: a barber}
      - {duty: sell meat, name: a butcher}
      - {duty: sew suits, name: a tailor}
      - {duty: sell flowers, name: a florist}
      - {duty: design buildings, name: an architect}
      - {duty: defend people in court, name: a lawyer}
      - {duty: look after sheep, name: a shepherd}
      - {duty: dig for coal, name: a miner}
      - {duty: install wiring, name: an electrician}
      - {duty: build wooden furniture, name: a carpenter}
      - {duty: report the news, name: a journalist}
    b: {like: job}
    c: {like: job}
    d: {like: job}
  choices: ["{{ job.name }}", "{{ b.name }}", "{{ c.name }}", "{{ d.name }}"]
  answer: "{{ job.name }}"

- id: room-of-the-house
  kind: choice
  skill: everyday-knowledge
  text:
    - "In which part of a house would you usually find {{ thing.name }}?"
    - "Where in a home is {{ thing.name }} normally kept?"
    - "You are looking for {{ thing.name }} in a house. Where do you look first?"
  slots:
    thing:
      - {name: an oven, room: kitchen}
      - {name: a toothbrush, room: bathroom}
      - {name: a pillow, room: bedroom}
      - {name: a car, room: garage}
      - {name: a frying pan, room: kitchen}
      - {name: a bottle of shampoo, room: bathroom}
      - {name: a wardrobe, room: bedroom}
      - {name: a motorcycle, room: garage}
      - {name: a toaster, room: kitchen}
      - {name: a toilet brush, room: bathroom}
      - {name: a mattress, room: bedroom}
      - {name: a lawn mower, room: garage}
      - {name: a dishwasher, room: kitchen}
      - {name: a shower curtain, room: bathroom}
      - {name: a nightstand, room: bedroom}
      - {name: a spare tyre, room: garage}
  choices: [the kitchen, the bathroom, the bedroom, the garage]
  answer: "the {{ thing.room }}"

- id: usual-colour
  kind: choice
  skill: everyday-knowledge
  text:
    - "What colour is {{ thing.name }}?"
    - "What is the usual colour of {{ thing.name }}?"
    - "Which colour would you use to paint a picture of {{ thing.name }}?"
  slots:
    thing:
      - {name: a ripe banana, colour: yellow}
      - {name: fresh grass, colour: green}
      - {name: fresh snow, colour: white}
      - {name: a lump of coal, colour: black}
      - {name: a ripe strawberry, colour: red}
      - {name: a clear daytime sky, colour: blue}
      - {name: a ripe lemon, colour: yellow}
      - {name: spinach, colour: green}
      - {name: milk, colour: white}
      - {name: a crow, colour: black}
      - {name: blood, colour: red}
      - {name: a buttercup, colour: yellow}
      - {name: an emerald, colour: green}
      - {name: table salt, colour: white}
      - {name: tar, colour: black}
      - {name: a ruby, colour: red}
    b: {like: thing}
    c: {like: thing}
    d: {like: thing}
  choices: ["{{ thing.colour }}", "{{ b.colour }}", "{{ c.colour }}", "{{ d.colour }}"]
  answer: "{{ thing.colour }}"

- id: animal-by-sound
  kind: choice
  skill: everyday-knowledge
  text:
    - "Which animal is known for {{ animal.sound }}?"
    - "You hear an animal {{ animal.sound }}. What is it most likely to be?"
    - "{{ animal.sound | capitalize }} is the typical sound of which animal?"
  slots:
    animal:
      - {sound: barking, name: a dog}
      - {sound: mooing, name: a cow}
      - {sound: quacking, name: a duck}
      - {sound: meowing, name: a cat}
      - {sound: neighing, name: a horse}
      - {sound: oinking, name: a pig}
      - {sound: bleating, name: a sheep}
      - {sound: roaring, name: a lion}
      - {sound: croaking, name: a frog}
      - {sound: hooting, name: an owl}
      - {sound: buzzing, name: a bee}
      - {sound: clucking, name: a hen}
      - {sound: squeaking, name: a mouse}
      - {sound: cooing, name: a pigeon}
    b: {like: animal}
    c: {like: animal}
    d: {like: animal}
  choices: ["{{ animal.name }}", "{{ b.name }}", "{{ c.name }}", "{{ d.name }}"]
  answer: "{{ animal.name }}"

- id: place-for-errand
  kind: choice
  skill: everyday-knowledge
  text:
    - "Where do people usually go to {{ place.errand }}?"
    - "You want to {{ place.errand }}. Where should you go?"
    - "What kind of place do you visit to {{ place.errand }}?"
  slots:
    place:
      - {errand: borrow books, name: a library}
      - {errand: catch a flight, name: an airport}
      - {errand: collect a prescription, name: a pharmacy}
      - {errand: open a savings account, name: a bank}
      - {errand: watch a new film, name: a cinema}
      - {errand: see lions and giraffes, name: a zoo}
      - {errand: buy fresh bread, name: a bakery}
      - {errand: have surgery, name: a hospital}
      - {errand: lift weights, name: a gym}
      - {errand: rent a room for the night, name: a hotel}
      - {errand: see ancient pottery, name: a museum}
      - {errand: apply for a visa, name: an embassy}
      - {errand: play roulette, name: a casino}
      - {errand: study for a degree, name: a university}
    b: {like: place}
    c: {like: place}
    d: {like: place}
  require:                  # hospitals dispense medicine, and universities lend books
    - "not (place.name == 'a pharmacy' and 'a hospital' in [b.name, c.name, d.name])"
    - "not (place.name == 'a library' and 'a university' in [b.name, c.name, d.name])"
  choices: ["{{ place.name }}", "{{ b.name }}", "{{ c.name }}", "{{ d.name }}"]
  answer: "{{ place.name }}"

- id: where-it-is-worn
  kind: choice
  skill: everyday-knowledge
  text:
    - "On which part of the body do people wear {{ item.name }}?"
    - "Where on the body would you usually wear {{ item.name }}?"
    - "Which part of the body would you put {{ item.name }} on?"
  slots:
    item:
      - {name: a helmet, part: head}
      - {name: socks, part: feet}
      - {name: gloves, part: hands}
      - {name: a tie, part: neck}
      - {name: a belt, part: waist}
      - {name: a watch, part: wrist}
      - {name: a crown, part: head}
      - {name: sandals, part: feet}
      - {name: mittens, part: hands}
      - {name: a collar, part: neck}
      - {name: a bracelet, part: wrist}
      - {name: a beret, part: head}
      - {name: slippers, part: feet}
      - {name: a pendant, part: neck}
    b: {like: item}
    c: {like: item}
    d: {like: item}
  require:                  # the wrist can be counted as part of the hand
    - "not (item.part == 'wrist' and 'hands' in [b.part, c.part, d.part])"
  choices: ["the {{ item.part }}", "the {{ b.part }}", "the {{ c.part }}", "the {{ d.part }}"]
  answer: "the {{ item.part }}"

- id: how-many-in-one
  kind: choice
  skill: everyday-knowledge
  text:
    - "How many {{ unit.parts }} are there in {{ unit.whole }}?"
    - "How many {{ unit.parts }} make {{ unit.whole }}?"
    - "What is the number of {{ unit.parts }} in {{ unit.whole }}?"
  slots:
    unit:
      - {parts: days, whole: a week, count: 7}
      - {parts: months, whole: a year, count: 12}
      - {parts: hours, whole: a day, count: 24}
      - {parts: minutes, whole: an hour, count: 60}
      - {parts: seconds, whole: a minute, count: 60}
      - {parts: years, whole: a decade, count: 10}
      - {parts: years, whole: a century, count: 100}
      - {parts: eggs, whole: a dozen, count: 12}
      - {parts: cents, whole: a dollar, count: 100}
      - {parts: inches, whole: a foot, count: 12}
      - {parts: feet, whole: a yard, count: 3}
      - {parts: shoes, whole: a pair, count: 2}
      - {parts: days, whole: a fortnight, count: 14}
      - {parts: minutes, whole: half an hour, count: 30}
      - {parts: singers, whole: a quartet, count: 4}
    b: {like: unit}
    c: {like: unit}
    d: {like: unit}
  choices: ["{{ unit.count }}", "{{ b.count }}", "{{ c.count }}", "{{ d.count }}"]
  answer: "{{ unit.count }}"

- id: main-ingredient
  kind: choice
  skill: everyday-knowledge
  text:
    - "What is the main ingredient of {{ food.name }}?"
    - "What do you need most of all to make {{ food.name }}?"
    - "What do people mainly use to make {{ food.name }}?"
  slots:
    food:
      - {name: cheese, source: milk}
      - {name: wine, source: grapes}
      - {name: ketchup, source: tomatoes}
      - {name: cider, source: apples}
      - {name: French fries, source: potatoes}
      - {name: an omelette, source: eggs}
      - {name: guacamole, source: avocados}
      - {name: tofu, source: soybeans}
      - {name: hummus, source: chickpeas}
      - {name: sauerkraut, source: cabbage}
      - {name: risotto, source: rice}
      - {name: marzipan, source: almonds}
      - {name: polenta, source: cornmeal}
      - {name: marmalade, source: oranges}
      - {name: tahini, source: sesame seeds}
    b: {like: food}
    c: {like: food}
    d: {like: food}
  require:                  # there is rice wine too
    - "not (food.name == 'wine' and 'rice' in [b.source, c.source, d.source])"
  choices: ["{{ food.source }}", "{{ b.source }}", "{{ c.source }}", "{{ d.source }}"]
  answer: "{{ food.source }}"

- id: sport-by-term
  kind: choice
  skill: everyday-knowledge
  text:
    - "In which sport would you hear about {{ sport.term }}?"
    - "Which sport is associated with {{ sport.term }}?"
    - "A commentator mentions {{ sport.term }}. What sport is being shown?"
  slots:
    sport:
      - {term: a slam dunk, name: basketball}
      - {term: a home run, name: baseball}
      - {term: a hole in one, name: golf}
      - {term: a wicket, name: cricket}
      - {term: a puck, name: ice hockey}
      - {term: a shuttlecock, name: badminton}
      - {term: a knockout punch, name: boxing}
      - {term: the backstroke, name: swimming}
      - {term: a scrum, name: rugby}
      - {term: a corner kick, name: soccer}
      - {term: the peloton, name: cycling}
      - {term: a bow and arrows, name: archery}
      - {term: the balance beam, name: gymnastics}
      - {term: the Wimbledon final, name: tennis}
    b: {like: sport}
    c: {like: sport}
    d: {like: sport}
  require:                  # ice hockey commentators speak of scrums too
    - "not (sport.name == 'rugby' and 'ice hockey' in [b.name, c.name, d.name])"
  choices: ["{{ sport.name }}", "{{ b.name }}", "{{ c.name }}", "{{ d.name }}"]
  answer: "{{ sport.name }}"

- id: young-animal
  kind: choice
  skill: everyday-knowledge
  reserve: true
  text:
    - "What is a baby {{ animal.adult }} called?"
    - "What is the word for a young {{ animal.adult }}?"
    - "What do you call the young of the {{ animal.adult }}?"
  slots:
    animal:
      - {adult: dog, young: a puppy}
      - {adult: cat, young: a kitten}
      - {adult: sheep, young: a lamb}
      - {adult: cow, young: a calf}
      - {adult: horse, young: a foal}
      - {adult: lion, young: a cub}
      - {adult: frog, young: a tadpole}
      - {adult: kangaroo, young: a joey}
      - {adult: deer, young: a fawn}
      - {adult: hen, young: a chick}
      - {adult: bear, young: a cub}
      - {adult: elephant, young: a calf}
      - {adult: butterfly, young: a caterpillar}
      - {adult: whale, young: a calf}
    b: {like: animal}
    c: {like: animal}
    d: {like: animal}
  require:                  # some deer have calves, and young whales were once called cubs
    - "not (animal.adult == 'deer' and 'a calf' in [b.young, c.young, d.young])"
    - "not (animal.adult == 'whale' and 'a cub' in [b.young, c.young, d.young])"
  choices: ["{{ animal.young }}", "{{ b.young }}", "{{ c.young }}", "{{ d.young }}"]
  answer: "{{ animal.young }}"

- id: name-the-group
  kind: choice
  skill: everyday-knowledge
  reserve: true
  text:
    - "What kind of things are {{ group.x }} and {{ group.y }}?"
    - "{{ group.x | capitalize }} and {{ group.y }} are examples of what?"
    - "Which group do {{ group.x }} and {{ group.y }} both belong to?"
  slots:
    group:
      - {x: oaks, y: birches, name: trees}
      - {x: sofas, y: desks, name: furniture}
      - {x: copper, y: zinc, name: metals}
      - {x: forks, y: spoons, name: cutlery}
      - {x: shirts, y: skirts, name: clothes}
      - {x: trucks, y: vans, name: vehicles}
      - {x: chess, y: dominoes, name: games}
      - {x: cinnamon, y: nutmeg, name: spices}
      - {x: lemonade, y: tea, name: drinks}
      - {x: circles, y: squares, name: shapes}
      - {x: waltzes, y: tangos, name: dances}
      - {x: joy, y: fear, name: emotions}
      - {x: flutes, y: violins, name: instruments}
      - {x: spring, y: winter, name: seasons}
      - {x: swords, y: spears, name: weapons}
    b: {like: group}
    c: {like: group}
    d: {like: group}
  choices: ["{{ group.name }}", "{{ b.name }}", "{{ c.name }}", "{{ d.name }}"]
  answer: "{{ group.name }}"

- id: vehicle-by-use
  kind: choice
  skill: everyday-knowledge
  reserve: true
  text:
    - "Which vehicle {{ vehicle.use }}?"
    - "What do you call the vehicle that {{ vehicle.use }}?"
    - "It is a vehicle, and it {{ vehicle.use }}. What is it?"
  slots:
    vehicle:
      - {use: travels deep under the sea, name: a submarine}
      - {use: pulls a plough on a farm, name: a tractor}
      - {use: has two wheels and pedals, name: a bicycle}
      - {use: carries astronauts into space, name: a rocket}
      - {use: rushes patients to hospital by road, name: an ambulance}
      - {use: hovers on spinning blades, name: a helicopter}
      - {use: runs on rails between cities, name: a train}
      - {use: charges fares by a meter, name: a taxi}
      - {use: carries cars across a river by water, name: a ferry}
      - {use: is paddled along a river, name: a canoe}
      - {use: is pulled over snow by dogs, name: a sled}
      - {use: takes a coffin to a funeral, name: a hearse}
      - {use: floats in the sky on hot air, name: a balloon}
      - {use: lifts pallets in a warehouse, name: a forklift}
    b: {like: vehicle}
    c: {like: vehicle}
    d: {like: vehicle}
  choices: ["{{ vehicle.name }}", "{{ b.name }}", "{{ c.name }}", "{{ d.name }}"]
  answer: "{{ vehicle.name }}"
