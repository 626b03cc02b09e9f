# Where it could happen, `require` keeps the answer from being a number that the question states.

- id: total-of-two-prices
  kind: number
  skill: money
  text:
    - "A {{ item }} costs {{ first }} {{ currency }} and a {{ other }} costs {{ second }} {{ currency }}. How many {{ currency }} do they cost together?"
    - "A customer buys a {{ item }} for {{ first }} {{ currency }} and a {{ other }} for {{ second }} {{ currency }}. How many {{ currency }} does the customer spend?"
  slots:
    item: [book, cap, mug, scarf, puzzle]
    other: {like: item}
    currency: &currencies [dollars, euros, pounds]
    first: {from: 4, to: 15, original: 9}
    second: {from: 3, to: 12, original: 6}
  answer: first + second

- id: change-from-one-purchase
  kind: number
  skill: money
  text:
    - "{{ who.name }} buys a {{ item }} for {{ price }} {{ currency }} and hands over {{ paid }} {{ currency }}. How many {{ currency }} does {{ who.they }} get in change?"
    - "A {{ item }} costs {{ price }} {{ currency }}. {{ who.name }} gives the cashier {{ paid }} {{ currency }} for it. How many {{ currency }} should {{ who.they }} get back?"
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
    item: [pizza, plant, calendar, ball]
    currency: *currencies
    price: {from: 3, to: 18, original: 13}
    paid: [20, 10]
  require: ["paid - price >= 2", "paid != 2 * price"]
  answer: paid - price

- id: cost-of-several
  kind: number
  skill: money
  text:
    - "One {{ item.one }} costs {{ price }} {{ currency }}. How many {{ currency }} do {{ bought }} {{ item.many }} cost?"
    - "A customer buys {{ bought }} {{ item.many }} at {{ price }} {{ currency }} each. What is the total cost in {{ currency }}?"
  slots:
    item: &goods
      - {one: ticket, many: tickets}
      - {one: notebook, many: notebooks}
      - {one: sandwich, many: sandwiches}
      - {one: magazine, many: magazines}
    currency: *currencies
    price: {from: 3, to: 10, original: 6}
    bought: {from: 2, to: 9, original: 3}
  answer: price * bought

- id: price-of-one
  kind: number
  skill: money
  text:
    - "{{ bought }} identical {{ item.many }} cost {{ total }} {{ currency }} in total. How many {{ currency }} does one {{ item.one }} cost?"
    - "A customer pays {{ total }} {{ currency }} in all for {{ bought }} equally priced {{ item.many }}. What is the price of one {{ item.one }} in {{ currency }}?"
  slots:
    item:
      - {one: bowl, many: bowls}
      - {one: towel, many: towels}
      - {one: candle, many: candles}
      - {one: brush, many: brushes}
    currency: *currencies
    bought: {from: 2, to: 8, original: 4}
    price: {from: 2, to: 10, original: 7}
  let:
    total: bought * price
  require: ["price != bought"]
  answer: total / bought

- id: how-many-affordable
  kind: number
  skill: money
  text:
    - "{{ who.name }} has {{ budget }} {{ currency }}. Each {{ item.one }} costs {{ price }} {{ currency }}. How many {{ item.many }} can {{ who.they }} buy with all the money?"
    - "{{ who.name }} spends exactly {{ budget }} {{ currency }} on {{ item.many }} that cost {{ price }} {{ currency }} each. How many {{ item.many }} does {{ who.they }} buy?"
  slots:
    who: *people
    item: *goods
    currency: *currencies
    price: {from: 2, to: 8, original: 5}
    bought: {from: 2, to: 10, original: 6}
  let:
    budget: price * bought
  require: ["bought != price"]
  answer: budget / price

- id: still-to-save
  kind: number
  skill: money
  text:
    - "{{ who.name }} wants a {{ item }} that costs {{ price }} {{ currency }}. {{ who.they | capitalize }} has saved {{ saved }} {{ currency }}. How many more {{ currency }} does {{ who.they }} need?"
    - "{{ who.name }} has {{ saved }} {{ currency }}, but a {{ item }} costs {{ price }} {{ currency }}. How many more {{ currency }} must {{ who.they }} save to buy it?"
  slots:
    who: *people
    item: [bike, guitar, camera, tent]
    currency: *currencies
    price: {from: 50, to: 150, step: 10, original: 90}
    saved: {from: 10, to: 80, step: 10, original: 30}
  require: ["price > saved", "price != 2 * saved"]
  answer: price - saved

- id: price-after-discount
  kind: number
  skill: money
  text:
    - "A {{ item }} usually costs {{ price }} {{ currency }}. A coupon takes {{ discount }} {{ currency }} off. What is the new price in {{ currency }}?"
    - "The price of a {{ item }} was {{ price }} {{ currency }}. It is reduced by {{ discount }} {{ currency }}. How many {{ currency }} does it cost now?"
  slots:
    item: [shirt, lamp, kettle, backpack]
    currency: *currencies
    price: {from: 12, to: 25, original: 18}
    discount: {from: 2, to: 8, original: 5}
  require: ["price != 2 * discount"]
  answer: price - discount

- id: profit-on-resale
  kind: number
  skill: money
  text:
    - "{{ who.name }} buys a {{ item }} for {{ cost }} {{ currency }} and sells it for {{ sold }} {{ currency }}. How many {{ currency }} of profit does {{ who.they }} make?"
    - "{{ who.name }} sells a {{ item }} for {{ sold }} {{ currency }} after paying {{ cost }} {{ currency }} for it. What is the profit in {{ currency }}?"
  slots:
    who: *people
    item: [vase, clock, stool, mirror]
    currency: *currencies
    cost: {from: 3, to: 12, original: 8}
    sold: {from: 8, to: 20, original: 14}
  require: ["sold - cost >= 2", "sold != 2 * cost"]
  answer: sold - cost

- id: value-of-coins
  kind: number
  skill: money
  text:
    - "{{ who }} has {{ coins }} coins in a {{ place }}. Each is worth {{ worth }} {{ unit }}. How many {{ unit }} are they worth altogether?"
    - "{{ who }} empties a {{ place }} and finds {{ coins }} coins worth {{ worth }} {{ unit }} each. What is their total value in {{ unit }}?"
  slots:
    who: &names [Ada, Tom, Mei, Omar, Priya, Luis, Nina, Kofi]
    place: [jar, purse, tin]
    unit: [cents, pence]
    coins: {from: 3, to: 10, original: 7}
    worth: [5, 2, 10]
  answer: coins * worth

- id: money-left-after-several
  kind: number
  skill: money
  text:
    - "{{ who.name }} has {{ had }} {{ currency }} and buys {{ bought }} {{ goods }} for {{ price }} {{ currency }} each. How many {{ currency }} does {{ who.they }} have left?"
    - "{{ goods | capitalize }} cost {{ price }} {{ currency }} each. {{ who.name }} starts with {{ had }} {{ currency }} and buys {{ bought }} {{ goods }}. How many {{ currency }} remain?"
  slots:
    who: *people
    goods: [pens, muffins, drinks, comics]
    currency: *currencies
    had: [20, 15, 25, 30]
    bought: {from: 2, to: 4, original: 3}
    price: {from: 2, to: 5, original: 4}
  let:
    left: had - bought * price
  require: ["left >= 2", "left != bought", "left != price", "had != 2 * left"]
  answer: left

- id: fee-plus-hourly-charge
  kind: number
  skill: money
  text:
    - "Renting a {{ item }} costs a fixed fee of {{ fee }} {{ currency }} plus {{ hourly }} {{ currency }} per hour. How many {{ currency }} does renting it for {{ hours }} hours cost?"
    - "A {{ item }} is rented for {{ hours }} hours at {{ hourly }} {{ currency }} an hour, plus a single fee of {{ fee }} {{ currency }}. What is the total cost in {{ currency }}?"
  slots:
    item: [bike, canoe, scooter, surfboard]
    currency: *currencies
    fee: {from: 2, to: 8, original: 5}
    hourly: {from: 2, to: 6, original: 3}
    hours: {from: 2, to: 5, original: 4}
  answer: fee + hourly * hours

- id: split-the-bill
  kind: number
  skill: money
  text:
    - "{{ diners }} friends buy {{ food }} for {{ meal }} {{ currency }} and drinks for {{ drinks }} {{ currency }}. They split the total equally. How many {{ currency }} does each pay?"
    - "A bill lists {{ meal }} {{ currency }} for {{ food }} and {{ drinks }} {{ currency }} for drinks. {{ diners }} people share the whole bill equally. How many {{ currency }} does each pay?"
  slots:
    food: [pizza, noodles, tacos, soup]
    currency: *currencies
    diners: {from: 2, to: 4}
    share: {from: 3, to: 10, original: 8}
    drinks: {from: 3, to: 8, original: 6}
  let:
    meal: diners * share - drinks
  require: ["meal > drinks", "share != diners", "share != drinks", "share != meal"]
  answer: (meal + drinks) / diners

- id: price-before-rise
  kind: number
  skill: money
  reserve: true
  text:
    - "The price of a {{ item }} went up by {{ rise }} {{ currency }} and is now {{ now }} {{ currency }}. What was the old price in {{ currency }}?"
    - "A {{ item }} costs {{ now }} {{ currency }} today. That is {{ rise }} {{ currency }} more than last year. How many {{ currency }} did it cost last year?"
  slots:
    item: [haircut, bus pass, cake, museum ticket]
    currency: *currencies
    now: {from: 10, to: 22, original: 15}
    rise: {from: 2, to: 6, original: 4}
  require: ["now > 2 * rise"]
  answer: now - rise

- id: loan-paid-in-instalments
  kind: number
  skill: money
  reserve: true
  text:
    - "{{ who.name }} pays off a debt with {{ payments }} {{ spacing }} payments of {{ amount }} {{ currency }} each. How many {{ currency }} does {{ who.they }} pay in all?"
    - "{{ who.name }} repays a loan in {{ payments }} {{ spacing }} payments. Each payment is {{ amount }} {{ currency }}. What is the total repaid in {{ currency }}?"
  slots:
    who: *people
    spacing: [weekly, monthly]
    currency: *currencies
    payments: {from: 2, to: 8, original: 4}
    amount: {from: 10, to: 50, step: 10, original: 20}
  answer: payments * amount

- id: missing-price-on-receipt
  kind: number
  skill: money
  reserve: true
  text:
    - "A {{ item }}, a drink and a salad cost {{ total }} {{ currency }} together. The drink costs {{ drink }} {{ currency }} and the salad {{ salad }}. How many {{ currency }} does the {{ item }} cost?"
    - "A receipt totals {{ total }} {{ currency }}: {{ drink }} for a drink, {{ salad }} for a salad and the rest for a {{ item }}. How many {{ currency }} does the {{ item }} cost?"
  slots:
    item: [burger, pie, curry, burrito]
    currency: *currencies
    total: {from: 10, to: 20, original: 15}
    drink: {from: 2, to: 4}
    salad: {from: 3, to: 7, original: 5}
  let:
    price: total - drink - salad
  require: ["price >= 3", "price != drink", "price != salad"]
  answer: price
