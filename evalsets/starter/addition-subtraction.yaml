# Where it could happen, `require` keeps the answer from being a number that the question states.

- id: marbles-won
  kind: number
  skill: addition-subtraction
  text:
    - "{{ who.name }} has {{ had }} {{ things }} and wins {{ won }} more. How many {{ things }} does {{ who.they }} have now?"
    - "{{ who.name }} starts a game with {{ had }} {{ things }}. {{ who.they | capitalize }} wins {{ won }} more and loses none. How many does {{ who.they }} end with?"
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
    things: [marbles, tokens, cards, counters]
    had: {from: 3, to: 15, original: 8}
    won: {from: 2, to: 9, original: 5}
  answer: had + won

- id: birds-fly-away
  kind: number
  skill: addition-subtraction
  text:
    - "There are {{ start }} {{ birds }} on a {{ perch }}. Then {{ gone }} of them fly away. How many {{ birds }} are left on the {{ perch }}?"
    - "{{ start }} {{ birds }} are sitting on a {{ perch }}. A noise scares {{ gone }} of them away. How many remain?"
  slots:
    birds: [sparrows, crows, pigeons, gulls]
    perch: [fence, roof, wall]
    start: {from: 7, to: 19, original: 12}
    gone: {from: 2, to: 9, original: 4}
  require: ["start - gone >= 2", "start != 2 * gone"]
  answer: start - gone

- id: difference-between-collections
  kind: number
  skill: addition-subtraction
  text:
    - "{{ who }} has {{ larger }} {{ things }}. {{ friend }} has {{ smaller }} {{ things }}. How many more {{ things }} does {{ who }} have than {{ friend }}?"
    - "{{ who }} collects {{ larger }} {{ things }} and {{ friend }} collects {{ smaller }}. How many more does {{ who }} collect than {{ friend }}?"
  slots:
    who: &names [Ada, Tom, Mei, Omar, Priya, Luis, Nina, Kofi]
    friend: {like: who}
    things: [shells, stamps, acorns, postcards]
    larger: {from: 7, to: 19, original: 14}
    smaller: {from: 2, to: 10, original: 6}
  require: ["larger - smaller >= 2", "larger != 2 * smaller"]
  answer: larger - smaller

- id: passengers-before-boarding
  kind: number
  skill: addition-subtraction
  text:
    - "Some passengers are on a {{ vehicle }}. After {{ boarded }} more get on, there are {{ now }} passengers. How many were on the {{ vehicle }} at first?"
    - "A {{ vehicle }} picks up {{ boarded }} passengers and drops off none. It now carries {{ now }} passengers. How many did it carry before?"
  slots:
    vehicle: [bus, tram, ferry, train]
    boarded: {from: 2, to: 9, original: 4}
    now: {from: 7, to: 19, original: 11}
  require: ["now - boarded >= 2", "now != 2 * boarded"]
  answer: now - boarded

- id: plants-added-to-garden
  kind: number
  skill: addition-subtraction
  text:
    - "{{ who.name }} had {{ before }} {{ plants }} in a garden. {{ who.they | capitalize }} planted some more and now has {{ after }}. How many more did {{ who.they }} plant?"
    - "A garden had {{ before }} {{ plants }}. After {{ who.name }} added some, it had {{ after }} {{ plants }}. How many did {{ who.they }} add?"
  slots:
    who: *people
    plants: [tulips, ferns, roses, cabbages]
    before: {from: 2, to: 10, original: 6}
    after: {from: 7, to: 19, original: 15}
  require: ["after - before >= 2", "after != 2 * before"]
  answer: after - before

- id: two-colours-altogether
  kind: number
  skill: addition-subtraction
  text:
    - "A box holds {{ first }} {{ colour }} {{ things }} and {{ second }} {{ other }} {{ things }}. How many {{ things }} is that altogether?"
    - "All the {{ things }} in a bag are {{ colour }} or {{ other }}. {{ first }} are {{ colour }} and {{ second }} are {{ other }}. How many {{ things }} are in the bag?"
  slots:
    things: [buttons, beads, balloons, crayons]
    colour: [red, blue, green, yellow]
    other: {like: colour}
    first: {from: 3, to: 15, original: 9}
    second: {from: 3, to: 12, original: 7}
  answer: first + second

- id: rest-of-the-group
  kind: number
  skill: addition-subtraction
  text:
    - "There are {{ whole }} {{ people }} in a group. {{ part }} of them are {{ split.some }} and the rest are {{ split.rest }}. How many are {{ split.rest }}?"
    - "Out of {{ whole }} {{ people }}, {{ part }} are {{ split.some }}. All the others are {{ split.rest }}. How many {{ people }} are {{ split.rest }}?"
  slots:
    people: [children, students, campers, guests]
    split:
      - {some: indoors, rest: outdoors}
      - {some: sitting, rest: standing}
      - {some: asleep, rest: awake}
      - {some: upstairs, rest: downstairs}
    whole: {from: 8, to: 20, original: 16}
    part: {from: 2, to: 10, original: 7}
  require: ["whole - part >= 2", "whole != 2 * part"]
  answer: whole - part

- id: fewer-than-a-friend
  kind: number
  skill: addition-subtraction
  text:
    - "{{ who }} picks {{ picked }} {{ fruit }}. {{ friend }} picks {{ fewer }} fewer {{ fruit }} than {{ who }}. How many {{ fruit }} does {{ friend }} pick?"
    - "{{ who }} has {{ picked }} {{ fruit }}, and {{ friend }} has {{ fewer }} fewer than that. How many {{ fruit }} does {{ friend }} have?"
  slots:
    who: *names
    friend: {like: who}
    fruit: [plums, pears, apples, lemons]
    picked: {from: 7, to: 19, original: 13}
    fewer: {from: 2, to: 8, original: 3}
  require: ["picked - fewer >= 2", "picked != 2 * fewer"]
  answer: picked - fewer

- id: snacks-eaten-from-plate
  kind: number
  skill: addition-subtraction
  text:
    - "A plate held {{ before }} {{ snacks }}. The {{ eaters }} ate some, and {{ left }} are left. How many {{ snacks }} did they eat?"
    - "There were {{ before }} {{ snacks }}. After the {{ eaters }} ate some, only {{ left }} remained. How many {{ snacks }} were eaten?"
  slots:
    snacks: [muffins, cookies, dumplings, sandwiches]
    eaters: [guests, children, players]
    before: {from: 8, to: 20, original: 15}
    left: {from: 2, to: 9, original: 5}
  require: ["before - left >= 2", "before != 2 * left"]
  answer: before - left

- id: arrivals-and-departures
  kind: number
  skill: addition-subtraction
  text:
    - "There are {{ start }} {{ scene.things }} in a {{ scene.place }}. Then {{ arrive }} more arrive and {{ leave }} leave. How many {{ scene.things }} are there now?"
    - "A {{ scene.place }} has {{ start }} {{ scene.things }} in it. First {{ arrive }} more come in, then {{ leave }} go out. How many are in the {{ scene.place }} now?"
  slots:
    scene:
      - {things: boats, place: harbour}
      - {things: cars, place: garage}
      - {things: customers, place: shop}
      - {things: goats, place: barn}
    start: {from: 5, to: 12, original: 9}
    arrive: {from: 2, to: 8, original: 5}
    leave: {from: 2, to: 6, original: 3}
  let:
    now: start + arrive - leave
  require: ["now >= 2", "now != start", "now != arrive", "now != leave"]
  answer: now

- id: total-over-three-days
  kind: number
  skill: addition-subtraction
  text:
    - "{{ who.name }} {{ task.does }} {{ first }} {{ task.things }} on Monday, {{ second }} on Tuesday and {{ third }} on Wednesday. How many {{ task.things }} is that in total?"
    - "Over three days, {{ who.name }} {{ task.does }} {{ first }} {{ task.things }}, then {{ second }} more, then {{ third }} more. How many does {{ who.they }} {{ task.do }} in all?"
  slots:
    who: *people
    task:
      - {does: reads, do: read, things: pages}
      - {does: swims, do: swim, things: laps}
      - {does: solves, do: solve, things: puzzles}
      - {does: writes, do: write, things: letters}
    first: {from: 2, to: 9, original: 4}
    second: {from: 2, to: 9, original: 6}
    third: {from: 2, to: 9, original: 3}
  answer: first + second + third

- id: more-than-then-together
  kind: number
  skill: addition-subtraction
  text:
    - "{{ who }} has {{ base }} {{ things }}. {{ friend }} has {{ extra }} more {{ things }} than {{ who }}. How many {{ things }} do they have together?"
    - "{{ who }} makes {{ base }} {{ things }}, and {{ friend }} makes {{ extra }} more than {{ who }} does. How many do the two of them make in total?"
  slots:
    who: *names
    friend: {like: who}
    things: [bracelets, kites, badges, candles]
    base: {from: 2, to: 10, original: 5}
    extra: {from: 2, to: 6}
  answer: base + (base + extra)

- id: amount-before-giving-away
  kind: number
  skill: addition-subtraction
  reserve: true
  text:
    - "{{ who.name }} gave away {{ given }} {{ things }} and has {{ left }} left. How many {{ things }} did {{ who.they }} have at first?"
    - "After giving {{ given }} {{ things }} to a friend, {{ who.name }} still has {{ left }}. How many did {{ who.they }} have to begin with?"
  slots:
    who: *people
    things: [stickers, pencils, comics, magnets]
    given: {from: 2, to: 9, original: 4}
    left: {from: 2, to: 12, original: 9}
  answer: given + left

- id: place-further-back-in-line
  kind: number
  skill: addition-subtraction
  reserve: true
  text:
    - "{{ who }} is number {{ place }} in the line for {{ goal }}. {{ friend }} is {{ back }} places further back. What number is {{ friend }} in the line?"
    - "In a line for {{ goal }}, {{ who }} is in position {{ place }} from the front. {{ friend }} is {{ back }} positions further back. What is {{ friend }}'s position from the front?"
  slots:
    who: *names
    friend: {like: who}
    goal: [tickets, lunch, popcorn, coffee]
    place: {from: 3, to: 15, original: 7}
    back: {from: 2, to: 9, original: 4}
  answer: place + back

- id: stock-after-two-sales
  kind: number
  skill: addition-subtraction
  reserve: true
  text:
    - "A shop has {{ stock }} {{ goods }}. It sells {{ first }} in the morning and {{ second }} in the afternoon. How many {{ goods }} are left?"
    - "A stall starts with {{ stock }} {{ goods }}. One customer buys {{ first }} and another buys {{ second }}. How many {{ goods }} does the stall still have?"
  slots:
    goods: [melons, hats, pies, mugs]
    stock: {from: 10, to: 20, original: 15}
    first: {from: 2, to: 7, original: 4}
    second: {from: 2, to: 7}
  let:
    left: stock - first - second
  require: ["left >= 2", "left != first", "left != second"]
  answer: left
