# Where it could happen, `require` keeps the answer from being a number that the question states.

- id: equal-groups-total
  kind: number
  skill: multiplication-division
  text:
    - "There are {{ groups }} {{ holder.many }} with {{ each }} {{ things }} in each {{ holder.one }}. How many {{ things }} are there in all?"
    - "Each {{ holder.one }} holds {{ each }} {{ things }}. How many {{ things }} are in {{ groups }} {{ holder.many }}?"
  slots:
    holder:
      - {one: box, many: boxes}
      - {one: bag, many: bags}
      - {one: basket, many: baskets}
    things: [peaches, onions, candles, toys]
    groups: {from: 2, to: 9, original: 4}
    each: {from: 3, to: 10, original: 6}
  answer: groups * each

- id: area-of-rectangle
  kind: number
  skill: multiplication-division
  text:
    - "A rectangular {{ surface }} is {{ long }} {{ unit }} long and {{ wide }} {{ unit }} wide. What is its area in square {{ unit }}?"
    - "A rectangular {{ surface }} measures {{ long }} {{ unit }} by {{ wide }} {{ unit }}. How many square {{ unit }} does it cover?"
  slots:
    surface: [patio, garden, pond, platform]
    unit: [metres, yards, feet]
    long: {from: 4, to: 10, original: 7}
    wide: {from: 2, to: 9, original: 3}
  require: ["long > wide"]
  answer: long * wide

- id: share-equally
  kind: number
  skill: multiplication-division
  text:
    - "{{ sharers }} {{ people }} share {{ total }} {{ things }} equally. How many {{ things }} does each of them get?"
    - "{{ total }} {{ things }} are divided equally among {{ sharers }} {{ people }}. How many does each one get?"
  slots:
    people: [friends, children, hikers, cousins]
    things: [grapes, cherries, almonds, crackers]
    sharers: {from: 3, to: 8, original: 4}
    each: {from: 2, to: 10, original: 5}
  let:
    total: sharers * each
  require: ["each != sharers"]
  answer: total / sharers

- id: number-of-teams
  kind: number
  skill: multiplication-division
  text:
    - "{{ total }} {{ people }} split into {{ sets }} of {{ size }}. How many {{ sets }} are there?"
    - "A coach puts {{ total }} {{ people }} into {{ sets }}, with {{ size }} {{ people }} in each. How many {{ sets }} does that make?"
  slots:
    people: [players, students, runners, swimmers]
    sets: [teams, groups, squads]
    size: {from: 2, to: 8, original: 3}
    formed: {from: 2, to: 10, original: 6}
  let:
    total: size * formed
  require: ["formed != size"]
  answer: total / size

- id: times-as-many
  kind: number
  skill: multiplication-division
  text:
    - "{{ who }} has {{ base }} {{ things }}. {{ friend }} has {{ times }} times as many. How many {{ things }} does {{ friend }} have?"
    - "{{ friend }} owns {{ times }} times as many {{ things }} as {{ who }}, who owns {{ base }}. How many {{ things }} does {{ friend }} own?"
  slots:
    who: &names [Ada, Tom, Mei, Omar, Priya, Luis, Nina, Kofi]
    friend: {like: who}
    things: [books, coins, fossils, posters]
    base: {from: 3, to: 10, original: 5}
    times: {from: 2, to: 6, original: 3}
  answer: base * times

- id: left-over-after-packing
  kind: number
  skill: multiplication-division
  text:
    - "{{ who }} has {{ total }} {{ things }} and fills as many {{ holders }} of {{ size }} as possible. How many {{ things }} are left over?"
    - "{{ who }} packs {{ total }} {{ things }} into {{ holders }} of {{ size }}, making as many full {{ holders }} as possible. How many {{ things }} are left over?"
  slots:
    who: *names
    things: [eggs, rolls, tomatoes, limes]
    holders: [boxes, trays, cartons]
    size: {from: 4, to: 10, original: 6}
    full: [2, 3]
    spare: {from: 1, to: 9, original: 3}
  let:
    total: full * size + spare
  require: ["spare < size", "spare != full"]
  answer: total % size

- id: unit-fraction-of-a-set
  kind: number
  skill: multiplication-division
  text:
    - "A farm has {{ total }} {{ animals }}. One {{ part.word }} of them are {{ colour }}. How many of the {{ animals }} are {{ colour }}?"
    - "One {{ part.word }} of the {{ total }} {{ animals }} in a field are {{ colour }}. How many {{ colour }} {{ animals }} are in the field?"
  slots:
    animals: [goats, hens, horses, cows]
    colour: [brown, black, white]
    part:
      - {word: third, parts: 3}
      - {word: quarter, parts: 4}
      - {word: fifth, parts: 5}
    each: {from: 2, to: 10, original: 4}
  let:
    total: part.parts * each
  answer: total / part.parts

- id: outfit-combinations
  kind: number
  skill: multiplication-division
  text:
    - "{{ who.name }} has {{ tops }} different {{ top.many }} and {{ hats }} different hats. How many ways can {{ who.they }} choose one {{ top.one }} and one hat?"
    - "An outfit is one {{ top.one }} and one hat. How many different outfits can {{ who.name }} make from {{ tops }} different {{ top.many }} and {{ hats }} different hats?"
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
    top:
      - {one: shirt, many: shirts}
      - {one: jacket, many: jackets}
      - {one: sweater, many: sweaters}
    tops: {from: 3, to: 9, original: 5}
    hats: {from: 2, to: 6, original: 4}
  answer: tops * hats

- id: doubled-or-tripled
  kind: number
  skill: multiplication-division
  text:
    - "{{ who.name }} has {{ start }} {{ things }} in a game. A bonus {{ bonus.does }} that number. How many {{ things }} does {{ who.they }} have now?"
    - "In a game, {{ who.name }} starts with {{ start }} {{ things }} and then {{ bonus.does }} that amount. How many {{ things }} does {{ who.they }} end with?"
  slots:
    who: *people
    things: [points, gems, stars, coins]
    bonus:
      - {does: doubles, factor: 2}
      - {does: triples, factor: 3}
    start: {from: 3, to: 12, original: 7}
  answer: start * bonus.factor

- id: packs-plus-loose
  kind: number
  skill: multiplication-division
  text:
    - "{{ who.name }} has {{ packs }} packs of {{ each }} {{ things }} and {{ loose }} loose {{ things }}. How many {{ things }} does {{ who.they }} have in all?"
    - "{{ who.name }} buys {{ packs }} packs with {{ each }} {{ things }} in each, plus {{ loose }} single {{ things }}. How many {{ things }} does {{ who.they }} buy altogether?"
  slots:
    who: *people
    things: [pens, batteries, envelopes, erasers]
    packs: {from: 2, to: 5, original: 3}
    each: {from: 3, to: 6, original: 4}
    loose: {from: 2, to: 5}
  answer: packs * each + loose

- id: average-of-two-scores
  kind: number
  skill: multiplication-division
  text:
    - "{{ who }} scores {{ first }} points in one {{ event }} and {{ second }} points in another. What is the average of the two scores?"
    - "{{ who }} gets {{ first }} points in the first {{ event }} and {{ second }} in the second. What is the mean number of points per {{ event }}?"
  slots:
    who: *names
    event: [game, quiz, round, match]
    first: {from: 2, to: 16, original: 6}
    second: {from: 2, to: 16, original: 10}
  require: ["first != second", "(first + second) % 2 == 0"]
  answer: (first + second) / 2

- id: empty-seats-in-rows
  kind: number
  skill: multiplication-division
  text:
    - "A {{ room }} has {{ rows }} rows of {{ each }} seats. {{ taken }} of the seats are taken. How many seats are empty?"
    - "The chairs in a {{ room }} stand in {{ rows }} rows of {{ each }}. Only {{ taken }} chairs are in use. How many chairs are not in use?"
  slots:
    room: [hall, classroom, tent, studio]
    rows: {from: 2, to: 5, original: 4}
    each: {from: 4, to: 8, original: 5}
    taken: {from: 2, to: 7, original: 3}
  let:
    empty: rows * each - taken
  require: ["empty >= 2", "empty != rows", "empty != each", "empty != taken"]
  answer: empty

- id: missing-factor-riddle
  kind: number
  skill: multiplication-division
  reserve: true
  text:
    - "{{ who.name }} thinks of a number and multiplies it by {{ factor }}. The result is {{ product }}. What number did {{ who.they }} think of?"
    - "{{ who.name }} picks a secret number. {{ factor }} times that number is {{ product }}. What is the secret number?"
  slots:
    who: *people
    factor: {from: 2, to: 8, original: 5}
    secret: {from: 2, to: 10, original: 7}
  let:
    product: factor * secret
  require: ["secret != factor"]
  answer: product / factor

- id: pieces-after-cutting
  kind: number
  skill: multiplication-division
  reserve: true
  text:
    - "{{ who.name }} cuts each of {{ wholes }} {{ food }} into {{ each }} slices. How many slices does {{ who.they }} have in total?"
    - "{{ who.name }} bakes {{ wholes }} {{ food }} and cuts every one into {{ each }} pieces. How many pieces are there altogether?"
  slots:
    who: *people
    food: [pizzas, cakes, pies, tarts]
    wholes: {from: 2, to: 9, original: 3}
    each: {from: 3, to: 10, original: 8}
  answer: wholes * each

- id: keep-some-share-the-rest
  kind: number
  skill: multiplication-division
  reserve: true
  text:
    - "{{ who.name }} has {{ total }} {{ things }}. {{ who.they | capitalize }} keeps {{ kept }} and gives the rest to {{ friends }} friends in equal shares. How many does each friend get?"
    - "Out of {{ total }} {{ things }}, {{ who.name }} sets {{ kept }} aside. {{ friends }} friends share the rest equally. How many {{ things }} does each friend get?"
  slots:
    who: *people
    things: [walnuts, stickers, beads, berries]
    kept: {from: 2, to: 6, original: 4}
    friends: {from: 2, to: 4}
    each: {from: 2, to: 9, original: 5}
  let:
    total: kept + friends * each
  require: ["each != kept", "each != friends"]
  answer: (total - kept) / friends
