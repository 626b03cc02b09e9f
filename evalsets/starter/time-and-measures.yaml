# Where it could happen, `require` keeps the answer from being a number that the question states.
# No question asks for a time of day, which has several right spellings (5, 17, 5:00).

- id: minutes-between-times
  kind: number
  skill: time-and-measures
  text:
    - "A {{ event }} starts at {{ hour }}:{{ start }} pm and ends at {{ hour }}:{{ end }} pm. How many minutes does it last?"
    - "A {{ event }} runs from {{ hour }}:{{ start }} pm to {{ hour }}:{{ end }} pm. How many minutes long is it?"
  slots:
    event: [meeting, call, quiz, break]
    hour: {from: 1, to: 6, original: 3}
    start: {from: 10, to: 40, step: 5}
    end: {from: 20, to: 55, step: 5, original: 40}
  require: ["end > start", "end != 2 * start", "end - start != hour"]
  answer: end - start

- id: large-units-to-small
  kind: number
  skill: time-and-measures
  text:
    - "One {{ unit.one }} is {{ unit.scale }} {{ unit.small }}. How many {{ unit.small }} are in {{ amount }} {{ unit.large }}?"
    - "There are {{ unit.scale }} {{ unit.small }} in one {{ unit.one }}. Convert {{ amount }} {{ unit.large }} to {{ unit.small }}."
    - "How many {{ unit.small }} make {{ amount }} {{ unit.large }}, if each {{ unit.one }} is {{ unit.scale }} {{ unit.small }}?"
  slots:
    unit: &units
      - {one: week, large: weeks, small: days, scale: 7}
      - {one: yard, large: yards, small: feet, scale: 3}
      - {one: centimetre, large: centimetres, small: millimetres, scale: 10}
      - {one: gallon, large: gallons, small: quarts, scale: 4}
      - {one: quart, large: quarts, small: pints, scale: 2}
      - {one: decade, large: decades, small: years, scale: 10}
      - {one: fathom, large: fathoms, small: feet, scale: 6}
      - {one: gallon, large: gallons, small: pints, scale: 8}
    amount: {from: 2, to: 10, original: 3}
  answer: amount * unit.scale

- id: small-units-to-large
  kind: number
  skill: time-and-measures
  text:
    - "{{ unit.scale }} {{ unit.small }} make one {{ unit.one }}. How many {{ unit.large }} do {{ total }} {{ unit.small }} make?"
    - "One {{ unit.one }} equals {{ unit.scale }} {{ unit.small }}. What is {{ total }} {{ unit.small }} in {{ unit.large }}?"
    - "Convert {{ total }} {{ unit.small }} to {{ unit.large }}. There are {{ unit.scale }} {{ unit.small }} in each {{ unit.one }}."
  slots:
    unit: *units
    amount: {from: 2, to: 10, original: 4}
  let:
    total: amount * unit.scale
  require: ["amount != unit.scale"]
  answer: total / unit.scale

- id: perimeter-of-equal-sides
  kind: number
  skill: time-and-measures
  text:
    - "A {{ thing }} has {{ sides }} sides, each {{ side }} {{ unit }} long. What is its perimeter in {{ unit }}?"
    - "Each of the {{ sides }} sides of a {{ thing }} measures {{ side }} {{ unit }}. How many {{ unit }} is it all the way around?"
  slots:
    thing: [tile, sticker, paper shape, badge]
    unit: [centimetres, inches]
    sides: [4, 3, 5, 6, 8]
    side: {from: 2, to: 10, original: 6}
  answer: sides * side

- id: temperature-after-rise
  kind: number
  skill: time-and-measures
  text:
    - "The temperature in a {{ place }} is {{ start }} degrees. It rises by {{ rise }} degrees. What is the temperature now, in degrees?"
    - "At dawn it is {{ start }} degrees in a {{ place }}. By noon it is {{ rise }} degrees warmer. How many degrees is it at noon?"
  slots:
    place: [greenhouse, valley, town, garden]
    start: {from: 4, to: 19, original: 12}
    rise: {from: 2, to: 9, original: 7}
  answer: start + rise

- id: age-some-years-ago
  kind: number
  skill: time-and-measures
  text:
    - "{{ who.name }} turns {{ age }} today. How many years old was {{ who.they }} exactly {{ ago }} years ago?"
    - "{{ who.name }} is {{ age }} years old today and moved house exactly {{ ago }} years ago. How many years old was {{ who.they }} then?"
  slots:
    who: &people
      - {name: Ada, they: she}
      - {name: Tom, they: he}
      - {name: Mei, they: she}
      - {name: Omar, they: he}
      - {name: Priya, they: she}
      - {name: Luis, they: he}
      - {name: Nina, they: she}
      - {name: Kofi, they: he}
    age: {from: 8, to: 20, original: 14}
    ago: {from: 2, to: 9, original: 5}
  require: ["age - ago >= 2", "age != 2 * ago"]
  answer: age - ago

- id: weight-of-contents
  kind: number
  skill: time-and-measures
  text:
    - "A {{ holder }} full of {{ contents }} weighs {{ gross }} {{ unit }}. The empty {{ holder }} weighs {{ tare }} {{ unit }}. How many {{ unit }} do the {{ contents }} weigh?"
    - "A {{ holder }} weighs {{ tare }} {{ unit }} when empty and {{ gross }} {{ unit }} when filled with {{ contents }}. What is the weight of the {{ contents }} in {{ unit }}?"
  slots:
    holder: [crate, barrel, chest]
    contents: [potatoes, books, tools, apples]
    unit: [kilograms, pounds]
    gross: {from: 10, to: 25, original: 17}
    tare: {from: 2, to: 7, original: 3}
  require: ["gross != 2 * tare"]
  answer: gross - tare

- id: length-of-equal-pieces
  kind: number
  skill: time-and-measures
  text:
    - "A {{ thing }} is {{ total }} {{ unit }} long. It is cut into {{ pieces }} equal pieces. How many {{ unit }} long is each piece?"
    - "A worker cuts a {{ thing }} of length {{ total }} {{ unit }} into {{ pieces }} equal parts. What is the length of one part in {{ unit }}?"
  slots:
    thing: [rope, wire, ribbon, cable]
    unit: [metres, feet, yards]
    pieces: {from: 2, to: 8, original: 3}
    each: {from: 2, to: 10, original: 8}
  let:
    total: pieces * each
  require: ["each != pieces"]
  answer: total / pieces

- id: nights-between-dates
  kind: number
  skill: time-and-measures
  text:
    - "{{ who.name }} checks into a {{ place }} on {{ month }} {{ arrive }} and checks out on {{ month }} {{ leave }}. How many nights does {{ who.they }} stay?"
    - "{{ who.name }} arrives at a {{ place }} at noon on {{ month }} {{ arrive }} and leaves at noon on {{ month }} {{ leave }}. How many nights is the stay?"
  slots:
    who: *people
    place: [hotel, hostel, campsite]
    month: [May, June, July, August]
    arrive: {from: 2, to: 10, original: 4}
    leave: {from: 7, to: 19, original: 11}
  require: ["leave - arrive >= 2", "leave != 2 * arrive"]
  answer: leave - arrive

- id: perimeter-of-rectangle
  kind: number
  skill: time-and-measures
  text:
    - "A rectangular {{ plot }} is {{ long }} {{ unit }} long and {{ wide }} {{ unit }} wide. What is its perimeter in {{ unit }}?"
    - "A rectangular {{ plot }} measures {{ long }} {{ unit }} by {{ wide }} {{ unit }}. How many {{ unit }} of fence go exactly once around its edge?"
  slots:
    plot: [lawn, flower bed, pen, sandpit]
    unit: [metres, feet, yards]
    long: {from: 4, to: 10, original: 6}
    wide: {from: 2, to: 7, original: 4}
  require: ["long > wide", "long * wide != 2 * (long + wide)"]  # the area must not score
  answer: 2 * (long + wide)

- id: weeks-and-days
  kind: number
  skill: time-and-measures
  text:
    - "A {{ event }} lasts {{ weeks }} weeks and {{ days }} days. A week has 7 days. How many days does the {{ event }} last in total?"
    - "There are 7 days in a week. How many days long is a {{ event }} of {{ weeks }} weeks and {{ days }} days?"
  slots:
    event: [voyage, holiday, tour, festival, trek, camp]
    weeks: {from: 2, to: 5}
    days: {from: 2, to: 6, original: 3}
  answer: 7 * weeks + days

- id: first-post-to-last
  kind: number
  skill: time-and-measures
  text:
    - "{{ posts }} {{ things }} stand in a straight line, each {{ gap }} {{ unit }} from the next. How many {{ unit }} is it from the first to the last?"
    - "A straight row of {{ posts }} {{ things }} has a gap of {{ gap }} {{ unit }} between neighbours. How many {{ unit }} apart are the first and the last?"
  slots:
    things: [posts, flags, stakes, poles]
    unit: [metres, feet, yards]
    posts: {from: 3, to: 8, original: 5}
    gap: {from: 2, to: 6, original: 3}
  answer: (posts - 1) * gap

- id: side-of-square-from-perimeter
  kind: number
  skill: time-and-measures
  reserve: true
  text:
    - "A square {{ thing }} has a perimeter of {{ around }} {{ unit }}. How many {{ unit }} long is each of its 4 sides?"
    - "The 4 sides of a square {{ thing }} add up to {{ around }} {{ unit }}. What is the length of one side in {{ unit }}?"
  slots:
    thing: [patio, garden, pond, stage, deck]
    unit: [metres, feet, yards]
    side: {from: 2, to: 10, original: 5}
  let:
    around: 4 * side
  require: ["side != 4"]
  answer: around / 4

- id: minutes-with-a-delay
  kind: number
  skill: time-and-measures
  reserve: true
  text:
    - "A {{ vehicle }} ride normally takes {{ usual }} minutes. Today it takes {{ delay }} minutes longer. How many minutes does it take today?"
    - "A {{ vehicle }} trip should take {{ usual }} minutes, but a delay adds {{ delay }} minutes. How many minutes does the trip take in all?"
  slots:
    vehicle: [bus, train, ferry, taxi]
    usual: {from: 10, to: 50, step: 5, original: 25}
    delay: {from: 5, to: 20, step: 5, original: 10}
  answer: usual + delay

- id: hours-across-noon
  kind: number
  skill: time-and-measures
  reserve: true
  text:
    - "A {{ place }} opens at {{ opens }} am and closes at {{ closes }} pm the same day. For how many hours is it open?"
    - "Today a {{ place }} is open from {{ opens }} am until {{ closes }} pm. How many hours is that?"
  slots:
    place: [library, bakery, market, museum]
    opens: {from: 7, to: 11, original: 9}
    closes: {from: 1, to: 7, original: 4}
  require: ["12 + closes != 2 * opens"]
  answer: 12 - opens + closes
