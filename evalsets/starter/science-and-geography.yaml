# School facts. Distractors come from other rows, so no row's answer may also fit another row.

- id: capital-city
  kind: choice
  skill: science-and-geography
  text:
    - "What is the capital of {{ place.country }}?"
    - "Which city is the capital of {{ place.country }}?"
    - "In which city is the national government of {{ place.country }} based?"
  slots:
    place:
      - {country: Canada, capital: Ottawa, other: Toronto}
      - {country: Australia, capital: Canberra, other: Sydney}
      - {country: Spain, capital: Madrid, other: Barcelona}
      - {country: Italy, capital: Rome, other: Milan}
      - {country: Turkey, capital: Ankara, other: Istanbul}
      - {country: China, capital: Beijing, other: Shanghai}
      - {country: Japan, capital: Tokyo, other: Osaka}
      - {country: Germany, capital: Berlin, other: Munich}
      - {country: Portugal, capital: Lisbon, other: Porto}
      - {country: Poland, capital: Warsaw, other: Krakow}
      - {country: Norway, capital: Oslo, other: Bergen}
      - {country: Kenya, capital: Nairobi, other: Mombasa}
      - {country: Morocco, capital: Rabat, other: Casablanca}
      - {country: New Zealand, capital: Wellington, other: Auckland}
      - {country: Ireland, capital: Dublin, other: Cork}
      - {country: Pakistan, capital: Islamabad, other: Karachi}
    b: {like: place}
  choices: ["{{ place.capital }}", "{{ place.other }}", "{{ b.capital }}", "{{ b.other }}"]
  answer: "{{ place.capital }}"

- id: continent-of-country
  kind: choice
  skill: science-and-geography
  text:
    - "On which continent is {{ place.country }}?"
    - "{{ place.country }} is a country on which continent?"
    - "Which continent would you travel to in order to visit {{ place.country }}?"
  slots:
    place:
      - {country: Kenya, continent: Africa}
      - {country: Vietnam, continent: Asia}
      - {country: Poland, continent: Europe}
      - {country: Peru, continent: South America}
      - {country: Ghana, continent: Africa}
      - {country: Nepal, continent: Asia}
      - {country: Austria, continent: Europe}
      - {country: Bolivia, continent: South America}
      - {country: Senegal, continent: Africa}
      - {country: Mongolia, continent: Asia}
      - {country: Belgium, continent: Europe}
      - {country: Uruguay, continent: South America}
      - {country: Zambia, continent: Africa}
      - {country: Laos, continent: Asia}
      - {country: Hungary, continent: Europe}
      - {country: Paraguay, continent: South America}
  choices: [Africa, Asia, Europe, South America]
  answer: "{{ place.continent }}"

- id: country-of-landmark
  kind: choice
  skill: science-and-geography
  text:
    - "In which country is {{ sight.name }}?"
    - "Which country would you visit to see {{ sight.name }}?"
    - "Tourists go to which country to see {{ sight.name }}?"
  slots:
    sight:
      - {name: the Taj Mahal, country: India}
      - {name: the Eiffel Tower, country: France}
      - {name: the Colosseum, country: Italy}
      - {name: Machu Picchu, country: Peru}
      - {name: the Great Sphinx, country: Egypt}
      - {name: Mount Fuji, country: Japan}
      - {name: the Parthenon, country: Greece}
      - {name: Angkor Wat, country: Cambodia}
      - {name: the Forbidden City, country: China}
      - {name: Petra, country: Jordan}
      - {name: Chichen Itza, country: Mexico}
      - {name: the Alhambra, country: Spain}
      - {name: the Brandenburg Gate, country: Germany}
      - {name: Uluru, country: Australia}
      - {name: Mount Kilimanjaro, country: Tanzania}
      - {name: Red Square, country: Russia}
    b: {like: sight}
    c: {like: sight}
    d: {like: sight}
  choices: ["{{ sight.country }}", "{{ b.country }}", "{{ c.country }}", "{{ d.country }}"]
  answer: "{{ sight.country }}"

- id: language-of-country
  kind: choice
  skill: science-and-geography
  text:
    - "What is the main language of {{ place.country }}?"
    - "Which language do most people in {{ place.country }} speak?"
    - "What is the most widely spoken language in {{ place.country }}?"
  slots:
    place:
      - {country: Brazil, language: Portuguese}
      - {country: Mexico, language: Spanish}
      - {country: Austria, language: German}
      - {country: Egypt, language: Arabic}
      - {country: Australia, language: English}
      - {country: Iran, language: Persian}
      - {country: Argentina, language: Spanish}
      - {country: Jordan, language: Arabic}
      - {country: New Zealand, language: English}
      - {country: San Marino, language: Italian}
      - {country: Chile, language: Spanish}
      - {country: Liechtenstein, language: German}
      - {country: Bangladesh, language: Bengali}
      - {country: Monaco, language: French}
      - {country: Cambodia, language: Khmer}
    b: {like: place}
    c: {like: place}
    d: {like: place}
  choices: ["{{ place.language }}", "{{ b.language }}", "{{ c.language }}", "{{ d.language }}"]
  answer: "{{ place.language }}"

- id: element-by-symbol
  kind: choice
  skill: science-and-geography
  text:
    - "Which element has the chemical symbol {{ element.symbol }}?"
    - "What does the symbol {{ element.symbol }} stand for in the periodic table?"
    - "In chemistry, {{ element.symbol }} is the symbol of which element?"
  slots:
    element:
      - {symbol: Fe, name: iron}
      - {symbol: Au, name: gold}
      - {symbol: Ag, name: silver}
      - {symbol: Na, name: sodium}
      - {symbol: Cu, name: copper}
      - {symbol: Pb, name: lead}
      - {symbol: K, name: potassium}
      - {symbol: Hg, name: mercury}
      - {symbol: Sn, name: tin}
      - {symbol: Ca, name: calcium}
      - {symbol: He, name: helium}
      - {symbol: Zn, name: zinc}
      - {symbol: Cl, name: chlorine}
      - {symbol: Mg, name: magnesium}
      - {symbol: Si, name: silicon}
      - {symbol: Ni, name: nickel}
    b: {like: element}
    c: {like: element}
    d: {like: element}
  choices: ["{{ element.name }}", "{{ b.name }}", "{{ c.name }}", "{{ d.name }}"]
  answer: "{{ element.name }}"

- id: planet-by-clue
  kind: choice
  skill: science-and-geography
  text:
    - "Which planet {{ planet.clue }}?"
    - "In our solar system, which planet {{ planet.clue }}?"
    - "What is the name of the planet that {{ planet.clue }}?"
  slots:
    planet:
      - {clue: is known as the Red Planet, name: Mars}
      - {clue: is closest to the Sun, name: Mercury}
      - {clue: is the largest of the eight, name: Jupiter}
      - {clue: is famous for its bright rings, name: Saturn}
      - {clue: is the second from the Sun, name: Venus}
      - {clue: is the eighth from the Sun, name: Neptune}
      - {clue: is the third from the Sun, name: Earth}
      - {clue: is the seventh from the Sun, name: Uranus}
      - {clue: has the Great Red Spot, name: Jupiter}
      - {clue: is the smallest of the eight, name: Mercury}
      - {clue: has the moon Titan, name: Saturn}
      - {clue: has the volcano Olympus Mons, name: Mars}
      - {clue: is named after the Roman goddess of love, name: Venus}
      - {clue: is named after the Roman sea god, name: Neptune}
    b: {like: planet}
    c: {like: planet}
    d: {like: planet}
  choices: ["{{ planet.name }}", "{{ b.name }}", "{{ c.name }}", "{{ d.name }}"]
  answer: "{{ planet.name }}"

- id: class-of-animal
  kind: choice
  skill: science-and-geography
  text:
    - "What kind of animal is {{ animal.name }}?"
    - "Which type of creature is {{ animal.name }}?"
    - "How would a biologist classify {{ animal.name }}?"
  slots:
    animal:
      - {name: a dolphin, group: a mammal}
      - {name: a penguin, group: a bird}
      - {name: a shark, group: a fish}
      - {name: a beetle, group: an insect}
      - {name: a bat, group: a mammal}
      - {name: an ostrich, group: a bird}
      - {name: an eel, group: a fish}
      - {name: a moth, group: an insect}
      - {name: an otter, group: a mammal}
      - {name: a heron, group: a bird}
      - {name: a trout, group: a fish}
      - {name: a wasp, group: an insect}
      - {name: a camel, group: a mammal}
      - {name: a falcon, group: a bird}
      - {name: a tuna, group: a fish}
      - {name: a termite, group: an insect}
  choices: [a mammal, a bird, a fish, an insect]
  answer: "{{ animal.group }}"

- id: organ-by-function
  kind: choice
  skill: science-and-geography
  text:
    - "Which part of the body {{ organ.function }}?"
    - "In the human body, what {{ organ.function }}?"
    - "What is the name of the body part that {{ organ.function }}?"
  slots:
    organ:
      - {function: pumps blood, name: heart}
      - {function: stores memories, name: brain}
      - {function: produces bile, name: liver}
      - {function: stores urine, name: bladder}
      - {function: detects light, name: eye}
      - {function: detects sound, name: ear}
      - {function: detects smells, name: nose}
      - {function: carries most of the taste buds, name: tongue}
      - {function: produces insulin, name: pancreas}
      - {function: churns food with acid, name: stomach}
      - {function: filters blood to make urine, name: kidney}
      - {function: produces sweat, name: skin}
      - {function: passes oxygen from air into blood, name: lung}
      - {function: holds a baby before birth, name: womb}
    b: {like: organ}
    c: {like: organ}
    d: {like: organ}
  choices: ["the {{ organ.name }}", "the {{ b.name }}", "the {{ c.name }}", "the {{ d.name }}"]
  answer: "the {{ organ.name }}"

- id: unit-of-quantity
  kind: choice
  skill: science-and-geography
  text:
    - "What is the SI unit of {{ unit.quantity }}?"
    - "In the SI system, which unit measures {{ unit.quantity }}?"
    - "Which SI unit do physicists use for {{ unit.quantity }}?"
  slots:
    unit:
      - {quantity: force, name: newton}
      - {quantity: energy, name: joule}
      - {quantity: power, name: watt}
      - {quantity: pressure, name: pascal}
      - {quantity: frequency, name: hertz}
      - {quantity: electric current, name: ampere}
      - {quantity: electrical resistance, name: ohm}
      - {quantity: mass, name: kilogram}
      - {quantity: length, name: metre}
      - {quantity: time, name: second}
      - {quantity: temperature, name: kelvin}
      - {quantity: electric charge, name: coulomb}
      - {quantity: electric potential, name: volt}
      - {quantity: capacitance, name: farad}
    b: {like: unit}
    c: {like: unit}
    d: {like: unit}
  choices: ["{{ unit.name }}", "{{ b.name }}", "{{ c.name }}", "{{ d.name }}"]
  answer: "{{ unit.name }}"

- id: field-of-study
  kind: choice
  skill: science-and-geography
  text:
    - "What is the study of {{ field.topic }} called?"
    - "Which branch of science deals with {{ field.topic }}?"
    - "A scientist specialises in {{ field.topic }}. What is that field called?"
  slots:
    field:
      - {topic: stars and galaxies, name: astronomy}
      - {topic: plants, name: botany}
      - {topic: rocks, name: geology}
      - {topic: the weather, name: meteorology}
      - {topic: genes and heredity, name: genetics}
      - {topic: the human mind, name: psychology}
      - {topic: insects, name: entomology}
      - {topic: birds, name: ornithology}
      - {topic: light and lenses, name: optics}
      - {topic: sound waves, name: acoustics}
      - {topic: human language, name: linguistics}
      - {topic: heart disease, name: cardiology}
      - {topic: viruses, name: virology}
      - {topic: poisons, name: toxicology}
    b: {like: field}
    c: {like: field}
    d: {like: field}
  choices: ["{{ field.name }}", "{{ b.name }}", "{{ c.name }}", "{{ d.name }}"]
  answer: "{{ field.name }}"

- id: name-the-process
  kind: choice
  skill: science-and-geography
  text:
    - "What is it called when {{ process.event }}?"
    - "Which process takes place when {{ process.event }}?"
    - "What is the scientific name for what happens when {{ process.event }}?"
  slots:
    process:
      - {event: ice turns into liquid water, name: melting}
      - {event: a puddle dries up in the sun, name: evaporation}
      - {event: plants make sugar using sunlight, name: photosynthesis}
      - {event: birds fly south for the winter, name: migration}
      - {event: liquid water turns into ice, name: freezing}
      - {event: steam turns into drops of water, name: condensation}
      - {event: a bear sleeps through the winter, name: hibernation}
      - {event: a seed begins to sprout, name: germination}
      - {event: a caterpillar becomes a butterfly, name: metamorphosis}
      - {event: light bounces off a mirror, name: reflection}
      - {event: the stomach breaks down food, name: digestion}
      - {event: yeast turns sugar into alcohol, name: fermentation}
      - {event: wind and water carry soil away, name: erosion}
      - {event: light bends as it enters water, name: refraction}
    b: {like: process}
    c: {like: process}
    d: {like: process}
  choices: ["{{ process.name }}", "{{ b.name }}", "{{ c.name }}", "{{ d.name }}"]
  answer: "{{ process.name }}"

- id: landform-by-description
  kind: choice
  skill: science-and-geography
  text:
    - "What do you call {{ form.description }}?"
    - "In geography, what is the word for {{ form.description }}?"
    - "What is the term for {{ form.description }}?"
  slots:
    form:
      - {description: land with water all around it, name: an island}
      - {description: a mountain that erupts lava, name: a volcano}
      - {description: a vast region with almost no rain, name: a desert}
      - {description: a slowly moving mass of ice, name: a glacier}
      - {description: land with water on three sides, name: a peninsula}
      - {description: low land between two hills, name: a valley}
      - {description: a high area of flat land, name: a plateau}
      - {description: a fan of silt at a river's mouth, name: a delta}
      - {description: a narrow channel joining two seas, name: a strait}
      - {description: a hill of wind-blown sand, name: a dune}
      - {description: a ridge of coral in the sea, name: a reef}
      - {description: a natural underground chamber, name: a cave}
      - {description: a hot spring that shoots up water, name: a geyser}
      - {description: a stream that feeds a larger river, name: a tributary}
    b: {like: form}
    c: {like: form}
    d: {like: form}
  choices: ["{{ form.name }}", "{{ b.name }}", "{{ c.name }}", "{{ d.name }}"]
  answer: "{{ form.name }}"

- id: measuring-instrument
  kind: choice
  skill: science-and-geography
  reserve: true
  text:
    - "Which instrument is used to {{ device.use }}?"
    - "A scientist wants to {{ device.use }}. Which instrument is needed?"
    - "What is the name of the device made to {{ device.use }}?"
  slots:
    device:
      - {use: measure temperature, name: a thermometer}
      - {use: measure air pressure, name: a barometer}
      - {use: observe distant stars, name: a telescope}
      - {use: look at tiny cells, name: a microscope}
      - {use: find magnetic north, name: a compass}
      - {use: record earthquakes, name: a seismograph}
      - {use: measure wind speed, name: an anemometer}
      - {use: listen to a heartbeat, name: a stethoscope}
      - {use: measure angles on paper, name: a protractor}
      - {use: time a race, name: a stopwatch}
      - {use: measure humidity, name: a hygrometer}
      - {use: measure electric current, name: an ammeter}
      - {use: weigh a sample, name: a balance}
      - {use: split white light into colours, name: a prism}
    b: {like: device}
    c: {like: device}
    d: {like: device}
  choices: ["{{ device.name }}", "{{ b.name }}", "{{ c.name }}", "{{ d.name }}"]
  answer: "{{ device.name }}"

- id: currency-of-country
  kind: choice
  skill: science-and-geography
  reserve: true
  text:
    - "What is the currency of {{ place.country }}?"
    - "Which currency is official in {{ place.country }}?"
    - "What is the official money of {{ place.country }} called?"
  slots:
    place:
      - {country: Japan, currency: yen}
      - {country: India, currency: rupee}
      - {country: Mexico, currency: peso}
      - {country: France, currency: euro}
      - {country: Canada, currency: dollar}
      - {country: Russia, currency: ruble}
      - {country: the United Kingdom, currency: pound}
      - {country: Switzerland, currency: franc}
      - {country: South Africa, currency: rand}
      - {country: Thailand, currency: baht}
      - {country: Turkey, currency: lira}
      - {country: Poland, currency: zloty}
      - {country: South Korea, currency: won}
      - {country: Kenya, currency: shilling}
      - {country: Sweden, currency: krona}
    b: {like: place}
    c: {like: place}
    d: {like: place}
  choices: ["the {{ place.currency }}", "the {{ b.currency }}", "the {{ c.currency }}", "the {{ d.currency }}"]
  answer: "the {{ place.currency }}"

- id: scientist-by-work
  kind: choice
  skill: science-and-geography
  reserve: true
  text:
    - "Who {{ person.work }}?"
    - "Which scientist {{ person.work }}?"
    - "What is the name of the scientist who {{ person.work }}?"
  slots:
    person:
      - {work: developed the theory of general relativity, name: Albert Einstein}
      - {work: wrote On the Origin of Species, name: Charles Darwin}
      - {work: stated the three laws of motion, name: Isaac Newton}
      - {work: discovered penicillin, name: Alexander Fleming}
      - {work: co-discovered radium, name: Marie Curie}
      - {work: studied heredity in pea plants, name: Gregor Mendel}
      - {work: invented dynamite, name: Alfred Nobel}
      - {work: published a periodic table in 1869, name: Dmitri Mendeleev}
      - {work: developed the smallpox vaccine, name: Edward Jenner}
      - {work: studied the chimpanzees of Gombe, name: Jane Goodall}
      - {work: wrote A Brief History of Time, name: Stephen Hawking}
      - {work: developed a rabies vaccine, name: Louis Pasteur}
      - {work: saw four moons of Jupiter in 1610, name: Galileo Galilei}
      - {work: conditioned dogs to salivate, name: Ivan Pavlov}
    b: {like: person}
    c: {like: person}
    d: {like: person}
  choices: ["{{ person.name }}", "{{ b.name }}", "{{ c.name }}", "{{ d.name }}"]
  answer: "{{ person.name }}"
