"""Second routes for everyday knowledge: the calendar, and tables from answer to question cues.

The tables list arguable answers too, so that an arguable distractor fails the test.
"""

import calendar

from .cues import true_of

ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"


def neighbouring_day(v, question, option):
    days = list(calendar.day_name)
    (given,) = [day for day in days if day in question]
    return (days.index(option) - days.index(given)) % 7 == (1 if "after" in question else 6)


def month_by_position(v, question, option):
    ordinals = dict(zip(calendar.month_name[1:], ORDINALS.split(), strict=True))
    return ordinals[option] in question


ROUTES = {
    "neighbouring-day": neighbouring_day,
    "month-by-position": month_by_position,
    "tool-for-task": true_of("""
        broom: sweep, leaves; colander: drain; corkscrew: wine; eraser: pencil; grater: cheese;
        hammer: nail; ladle: soup; needle: sew; plunger: unblock; rake: leaves; razor: shave;
        saw: plank; spade: dig; whisk: eggs; wrench: nut
    """),
    "job-by-duty": true_of("""
        architect: buildings; baker: bread; barber: hair; butcher: meat; carpenter: wooden;
        dentist: toothache; electrician: wiring; florist: flowers; journalist: news; lawyer: court;
        mechanic: engines; miner: coal; pilot: planes; plumber: pipes; shepherd: sheep;
        tailor: suits
    """),
    "room-of-the-house": true_of("""
        bathroom: shampoo, shower, toilet, toothbrush;
        bedroom: mattress, nightstand, pillow, wardrobe;
        garage: car, motorcycle, mower, tyre; kitchen: dishwasher, oven, pan, toaster
    """),
    "usual-colour": true_of("""
        black: coal, crow, tar; blue: sky; green: emerald, grass, spinach;
        red: blood, ruby, strawberry; white: milk, salt, snow; yellow: banana, buttercup, lemon
    """),
    "animal-by-sound": true_of("""
        bee: buzzing; cat: meowing; cow: mooing; dog: barking; duck: quacking; frog: croaking;
        hen: clucking; horse: neighing; lion: roaring; mouse: squeaking; owl: hooting;
        pig: oinking; pigeon: cooing; sheep: bleating
    """),
    "place-for-errand": true_of("""
        airport: flight; bakery: bread; bank: savings; casino: roulette; cinema: film;
        embassy: visa; gym: weights; hospital: surgery, prescription; hotel: room; library: books;
        museum: ancient; pharmacy: prescription; university: degree, books; zoo: giraffes
    """),
    "where-it-is-worn": true_of("""
        feet: sandals, slippers, socks; hands: gloves, mittens, bracelet, watch;
        head: beret, crown, helmet; neck: collar, pendant, tie; waist: belt; wrist: bracelet, watch
    """),
    "how-many-in-one": true_of("""
        2: pair; 3: yard; 4: quartet; 7: week; 10: decade; 12: dozen, months, inches;
        14: fortnight; 24: hours; 30: half an hour; 60: seconds, (in|make) an hour;
        100: century, dollar
    """),
    "main-ingredient": true_of("""
        almonds: marzipan; apples: cider; avocados: guacamole; cabbage: sauerkraut;
        chickpeas: hummus; cornmeal: polenta; eggs: omelette; grapes: wine; milk: cheese;
        oranges: marmalade; potatoes: fries; rice: risotto, wine; sesame seeds: tahini;
        soybeans: tofu; tomatoes: ketchup
    """),
    "sport-by-term": true_of("""
        archery: arrows; badminton: shuttlecock; baseball: home run; basketball: dunk;
        boxing: punch; cricket: wicket; cycling: peloton; golf: hole in one; gymnastics: beam;
        ice hockey: puck, scrum; rugby: scrum; soccer: corner kick; swimming: backstroke;
        tennis: Wimbledon
    """),
    "young-animal": true_of("""
        calf: cow, elephant, whale, deer; caterpillar: butterfly; chick: hen, chicken;
        cub: bear, lion, whale; fawn: deer; foal: horse; joey: kangaroo; kitten: cat; lamb: sheep;
        puppy: dog; tadpole: frog
    """),
    "name-the-group": true_of("""
        clothes: skirts; cutlery: spoons; dances: tangos; drinks: tea; emotions: fear;
        furniture: desks; games: dominoes; instruments: violins; metals: zinc; seasons: winter;
        shapes: squares; spices: nutmeg; trees: birches; vehicles: vans; weapons: spears
    """),
    "vehicle-by-use": true_of("""
        ambulance: patients; balloon: hot air; bicycle: pedals; canoe: paddled;
        ferry: carries cars; forklift: pallets; hearse: coffin; helicopter: hovers;
        rocket: astronauts; sled: snow; submarine: under the sea; taxi: fares; tractor: plough;
        train: rails
    """),
}
