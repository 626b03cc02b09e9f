# Where it could happen, `require` keeps the answer from being a number that the question states.

# Familiar and unfamiliar framings share the same numbers, so only the story differs between them.
- id: two-vehicles-meet
  kind: number
  skill: rates
  text:
    - "Two {{ framing.movers }} start {{ distance }} {{ framing.unit }} apart and head towards each other at {{ a }} and {{ b }} {{ framing.unit }} per {{ framing.period }}. After how many {{ framing.periods }} do they meet?"
    - "Two {{ framing.movers }}, {{ distance }} {{ framing.unit }} apart, move towards each other. Each {{ framing.period }}, one covers {{ a }} {{ framing.unit }} and the other {{ b }}. How many {{ framing.periods }} pass until they meet?"
    - "A gap of {{ distance }} {{ framing.unit }} separates two {{ framing.movers }}. They approach each other at {{ a }} and {{ b }} {{ framing.unit }} per {{ framing.period }}. In how many {{ framing.periods }} will they meet?"
  slots:
    framing:
      - {movers: trains, unit: km, period: hour, periods: hours}
      - {movers: trains, unit: miles, period: hour, periods: hours}
      - {movers: cars, unit: km, period: hour, periods: hours}
      - {movers: cars, unit: miles, period: hour, periods: hours}
      - {movers: tunnelling machines, unit: cubits, period: shift, periods: shifts}
      - {movers: survey drones, unit: furlongs, period: shift, periods: shifts}
      - {movers: sailing ships, unit: leagues, period: tide, periods: tides}
      - {movers: camel caravans, unit: leagues, period: week, periods: weeks}
    a: {from: 20, to: 50, step: 10, original: 30}
    b: {from: 20, to: 50, step: 10, original: 40}
    duration: {from: 2, to: 9}
  let:
    distance: (a + b) * duration
  require: ["a != b"]
  answer: distance / (a + b)

- id: distance-at-steady-speed
  kind: number
  skill: rates
  text:
    - "A {{ mover }} travels at {{ speed }} {{ unit }} per hour for {{ hours }} hours. How many {{ unit }} does it travel?"
    - "A {{ mover }} covers {{ speed }} {{ unit }} every hour. How many {{ unit }} does it cover in {{ hours }} hours?"
  slots:
    mover: [barge, tractor, raft, wagon]
    unit: [km, miles]
    speed: {from: 3, to: 10, original: 8}
    hours: {from: 2, to: 9, original: 3}
  answer: speed * hours

- id: time-to-fill
  kind: number
  skill: rates
  text:
    - "A tap pours {{ flow }} {{ unit }} per minute into an empty {{ holder }} that holds {{ capacity }} {{ unit }}. How many minutes does it take to fill?"
    - "An empty {{ holder }} holds {{ capacity }} {{ unit }} when full. A hose adds {{ flow }} {{ unit }} each minute. After how many minutes is it full?"
  slots:
    holder: [tank, tub, barrel, trough]
    unit: [litres, gallons]
    flow: {from: 2, to: 8, original: 5}
    minutes: {from: 2, to: 10, original: 6}
  let:
    capacity: flow * minutes
  require: ["minutes != flow"]
  answer: capacity / flow

- id: output-per-minute
  kind: number
  skill: rates
  text:
    - "A machine {{ task.does }} {{ total }} {{ task.things }} in {{ minutes }} minutes at a steady rate. How many {{ task.things }} does it {{ task.do }} per minute?"
    - "Working steadily, a robot takes {{ minutes }} minutes to {{ task.do }} {{ total }} {{ task.things }}. How many {{ task.things }} does it {{ task.do }} each minute?"
  slots:
    task:
      - {does: fills, do: fill, things: bottles}
      - {does: wraps, do: wrap, things: parcels}
      - {does: folds, do: fold, things: shirts}
      - {does: labels, do: label, things: jars}
    minutes: {from: 2, to: 8, original: 4}
    rate: {from: 2, to: 10, original: 6}
  let:
    total: minutes * rate
  require: ["rate != minutes"]
  answer: total / minutes

- id: combined-work-rate
  kind: number
  skill: rates
  text:
    - "{{ who }} {{ task.does }} {{ first }} {{ task.things }} per hour and {{ friend }} {{ task.does }} {{ second }} per hour. How many {{ task.things }} do they {{ task.do }} per hour in total?"
    - "In an hour, {{ who }} can {{ task.do }} {{ first }} {{ task.things }} and {{ friend }} can {{ task.do }} {{ second }}. How many can the two {{ task.do }} in an hour altogether?"
  slots:
    who: &names [Ada, Tom, Mei, Omar, Priya, Luis, Nina, Kofi]
    friend: {like: who}
    task:
      - {does: washes, do: wash, things: windows}
      - {does: irons, do: iron, things: shirts}
      - {does: packs, do: pack, things: crates}
      - {does: paints, do: paint, things: boards}
    first: {from: 4, to: 14, original: 7}
    second: {from: 3, to: 10, original: 5}
  answer: first + second

- id: speed-against-current
  kind: number
  skill: rates
  text:
    - "A {{ boat }} moves at {{ still }} {{ unit }} in still water. It heads straight into a current of {{ current }} {{ unit }}. What is its speed relative to the bank, in {{ unit }}?"
    - "A {{ boat }} goes {{ still }} {{ unit }} in still water. Going upstream, the current slows it by {{ current }} {{ unit }}. What is its upstream speed in {{ unit }}?"
  slots:
    boat: [boat, ferry, barge, tug]
    unit: [km/h, mph, knots]
    still: {from: 8, to: 20, original: 12}
    current: {from: 2, to: 6, original: 3}
  require: ["still != 2 * current"]
  answer: still - current

- id: distance-from-map-scale
  kind: number
  skill: rates
  text:
    - "On a map, 1 {{ unit.one }} stands for {{ scale }} {{ unit.real }}. Two {{ places }} are {{ drawn }} {{ unit.many }} apart on the map. How many {{ unit.real }} apart are they really?"
    - "Two {{ places }} are {{ drawn }} {{ unit.many }} apart on a map whose scale is {{ scale }} {{ unit.real }} per {{ unit.one }}. What is the real distance in {{ unit.real }}?"
  slots:
    places: [towns, lakes, castles, islands]
    unit:
      - {one: cm, many: cm, real: km}
      - {one: inch, many: inches, real: miles}
    scale: {from: 2, to: 10, original: 5}
    drawn: {from: 3, to: 9, original: 4}
  answer: scale * drawn

- id: one-worker-alone
  kind: number
  skill: rates
  text:
    - "{{ workers }} equally fast workers together {{ job }} in {{ days }} days. How many days would one of them need alone?"
    - "It takes {{ workers }} workers {{ days }} days to {{ job }}. All work at the same rate. How many days would it take just one worker?"
  slots:
    job: [paint a house, dig a ditch, build a wall, harvest a field, tile a roof]
    workers: {from: 2, to: 6, original: 3}
    days: {from: 3, to: 9, original: 4}
  answer: workers * days

- id: adults-needed-by-ratio
  kind: number
  skill: rates
  text:
    - "A {{ outing }} needs one {{ leader.one }} for every {{ each }} children. How many {{ leader.many }} are needed for {{ children }} children?"
    - "{{ children }} children go on a {{ outing }}. There is exactly one {{ leader.one }} per {{ each }} children. How many {{ leader.many }} are there?"
  slots:
    outing: [hike, school trip, boat tour]
    leader:
      - {one: adult, many: adults}
      - {one: guide, many: guides}
      - {one: teacher, many: teachers}
    each: {from: 3, to: 10, original: 6}
    leaders: {from: 2, to: 9, original: 3}
  let:
    children: each * leaders
  require: ["leaders != each"]
  answer: children / each

- id: faster-by-how-much
  kind: number
  skill: rates
  text:
    - "{{ who }} {{ task.does }} {{ fast }} {{ task.things }} per minute and {{ friend }} {{ task.does }} {{ slow }}. How many more {{ task.things }} per minute does {{ who }} {{ task.do }} than {{ friend }}?"
    - "Each minute, {{ friend }} {{ task.does }} {{ slow }} {{ task.things }} and {{ who }} {{ task.does }} {{ fast }}. By how many {{ task.things }} per minute is {{ who }} faster?"
  slots:
    who: *names
    friend: {like: who}
    task:
      - {does: types, do: type, things: words}
      - {does: knits, do: knit, things: stitches}
      - {does: sorts, do: sort, things: cards}
    fast: {from: 30, to: 70, step: 5, original: 50}
    slow: {from: 10, to: 40, step: 10, original: 30}
  require: ["fast > slow", "fast != 2 * slow"]
  answer: fast - slow

- id: scale-a-recipe
  kind: number
  skill: rates
  text:
    - "A recipe uses {{ used }} {{ ingredient }} for {{ made }} {{ dish }}. How many {{ ingredient }} are needed for {{ wanted }} {{ dish }}?"
    - "A cook needs {{ used }} {{ ingredient }} to make {{ made }} {{ dish }}. At that rate, how many {{ ingredient }} does it take to make {{ wanted }} {{ dish }}?"
  slots:
    ingredient: [eggs, apples, lemons, bananas]
    dish: [cakes, pies, puddings]
    each: {from: 2, to: 5, original: 3}
    made: {from: 2, to: 4}
    wanted: {from: 3, to: 8, original: 5}
  let:
    used: each * made
  require: ["wanted > made", "wanted != used"]
  answer: used / made * wanted

- id: height-left-after-shrinking
  kind: number
  skill: rates
  text:
    - "A {{ thing.name }} is {{ height }} cm tall and {{ thing.shrinks }} by {{ rate }} cm each {{ thing.period }}. How many cm tall is it after {{ duration }} {{ thing.periods }}?"
    - "Every {{ thing.period }}, a {{ thing.name }} {{ thing.shrinks }} by {{ rate }} cm. It starts {{ height }} cm tall. What is its height in cm after {{ duration }} {{ thing.periods }}?"
  slots:
    thing:
      - {name: candle, shrinks: burns down, period: hour, periods: hours}
      - {name: pile of snow, shrinks: melts down, period: day, periods: days}
      - {name: stack of paper, shrinks: goes down, period: week, periods: weeks}
    height: {from: 12, to: 25, original: 20}
    rate: {from: 2, to: 4}
    duration: {from: 2, to: 5, original: 3}
  let:
    left: height - rate * duration
  require: ["left >= 2", "left != rate", "left != duration", "height != 2 * left"]
  answer: left

- id: net-inflow-with-leak
  kind: number
  skill: rates
  reserve: true
  text:
    - "A {{ holder }} takes in {{ inflow }} {{ unit }} of water per hour but leaks {{ leak }} {{ unit }} per hour. What is its net gain in {{ unit }} per hour?"
    - "Every hour, {{ inflow }} {{ unit }} flow into a {{ holder }} and {{ leak }} {{ unit }} drain out. By how many {{ unit }} does the water in it increase each hour?"
  slots:
    holder: [tank, pond, pool, cistern]
    unit: [litres, gallons]
    inflow: {from: 8, to: 20, original: 14}
    leak: {from: 2, to: 7, original: 5}
  require: ["inflow - leak >= 2", "inflow != 2 * leak"]
  answer: inflow - leak

- id: time-for-repeated-task
  kind: number
  skill: rates
  reserve: true
  text:
    - "{{ who }} takes {{ each }} minutes to {{ task.do }} one {{ task.one }}. At that pace, how many minutes do {{ repeats }} {{ task.many }} take?"
    - "At a steady {{ each }} minutes per {{ task.one }}, how many minutes does {{ who }} need to {{ task.do }} {{ repeats }} {{ task.many }}?"
  slots:
    who: *names
    task:
      - {do: run, one: lap, many: laps}
      - {do: read, one: page, many: pages}
      - {do: wrap, one: gift, many: gifts}
      - {do: draw, one: sketch, many: sketches}
    each: {from: 2, to: 10, original: 4}
    repeats: {from: 3, to: 9, original: 7}
  answer: each * repeats

- id: lead-after-some-hours
  kind: number
  skill: rates
  reserve: true
  text:
    - "Two {{ movers }} set off together in the same direction at {{ fast }} and {{ slow }} {{ unit }} per hour. How many {{ unit }} apart are they after {{ hours }} hours?"
    - "Two {{ movers }} start together along one route, at {{ fast }} and {{ slow }} {{ unit }} per hour. After {{ hours }} hours, how many {{ unit }} ahead is the faster one?"
  slots:
    movers: [cyclists, boats, skiers, tractors]
    unit: [km, miles]
    fast: {from: 7, to: 12, original: 10}
    slow: {from: 4, to: 9, original: 6}
    hours: {from: 2, to: 5, original: 3}
  let:
    lead: (fast - slow) * hours
  require: ["fast - slow >= 2", "lead != fast", "lead != slow"]
  answer: lead
