"""Second routes for science and geography: tables from each answer to the cues it is true of."""

from .cues import true_of

ROUTES = {
    "capital-city": true_of("""
        Ankara: Turkey; Beijing: China; Berlin: Germany; Canberra: Australia; Dublin: Ireland;
        Islamabad: Pakistan; Lisbon: Portugal; Madrid: Spain; Nairobi: Kenya; Oslo: Norway;
        Ottawa: Canada; Rabat: Morocco; Rome: Italy; Tokyo: Japan; Warsaw: Poland;
        Wellington: New Zealand
    """),
    "continent-of-country": true_of("""
        Africa: Ghana, Kenya, Senegal, Zambia; Asia: Laos, Mongolia, Nepal, Vietnam;
        Europe: Austria, Belgium, Hungary, Poland; South America: Bolivia, Paraguay, Peru, Uruguay
    """),
    "country-of-landmark": true_of("""
        Australia: Uluru; Cambodia: Angkor; China: Forbidden City; Egypt: Sphinx; France: Eiffel;
        Germany: Brandenburg; Greece: Parthenon; India: Taj Mahal; Italy: Colosseum; Japan: Fuji;
        Jordan: Petra; Mexico: Chichen Itza; Peru: Machu Picchu; Russia: Red Square;
        Spain: Alhambra; Tanzania: Kilimanjaro
    """),
    "language-of-country": true_of("""
        Arabic: Egypt, Jordan; Bengali: Bangladesh; English: Australia, New Zealand;
        French: Monaco; German: Austria, Liechtenstein; Italian: San Marino; Khmer: Cambodia;
        Persian: Iran; Portuguese: Brazil; Spanish: Argentina, Chile, Mexico
    """),
    "element-by-symbol": true_of("""
        helium: He; sodium: Na; magnesium: Mg; silicon: Si; chlorine: Cl; potassium: K;
        calcium: Ca; iron: Fe; nickel: Ni; copper: Cu; zinc: Zn; silver: Ag; tin: Sn; gold: Au;
        mercury: Hg; lead: Pb
    """),
    "planet-by-clue": true_of("""
        Mercury: closest, smallest; Venus: second, love; Earth: third;
        Mars: Red Planet, Olympus Mons; Jupiter: largest, Red Spot; Saturn: rings, Titan;
        Uranus: seventh; Neptune: eighth, sea god
    """),
    "class-of-animal": true_of("""
        bird: falcon, heron, ostrich, penguin; fish: eel, shark, trout, tuna;
        insect: beetle, moth, termite, wasp; mammal: bat, camel, dolphin, otter
    """),
    "organ-by-function": true_of("""
        bladder: stores urine; brain: memories; ear: sound; eye: light; heart: pumps;
        kidney: make urine; liver: bile; lung: oxygen; nose: smells; pancreas: insulin;
        skin: sweat; stomach: acid; tongue: taste; womb: baby
    """),
    "unit-of-quantity": true_of("""
        ampere: current; coulomb: charge; farad: capacitance; hertz: frequency; joule: energy;
        kelvin: temperature; kilogram: mass; metre: length; newton: force; ohm: resistance;
        pascal: pressure; second: time; volt: potential; watt: power
    """),
    "field-of-study": true_of("""
        acoustics: sound; astronomy: stars; botany: plants; cardiology: heart; entomology: insects;
        genetics: heredity; geology: rocks; linguistics: language; meteorology: weather;
        optics: light; ornithology: birds; psychology: mind; toxicology: poisons; virology: viruses
    """),
    "name-the-process": true_of("""
        condensation: steam; digestion: stomach; erosion: soil; evaporation: dries;
        fermentation: yeast; freezing: into ice; germination: seed; hibernation: sleeps;
        melting: ice turns; metamorphosis: caterpillar; migration: fly south;
        photosynthesis: sunlight; reflection: mirror; refraction: bends
    """),
    "landform-by-description": true_of("""
        cave: underground; delta: silt; desert: no rain; dune: sand; geyser: hot spring;
        glacier: ice; island: all around; peninsula: three sides; plateau: flat land; reef: coral;
        strait: two seas; tributary: larger river; valley: two hills; volcano: lava
    """),
    "measuring-instrument": true_of("""
        ammeter: current; anemometer: wind; balance: weigh; barometer: pressure; compass: north;
        hygrometer: humidity; microscope: cells; prism: white light; protractor: angles;
        seismograph: earthquakes; stethoscope: heartbeat; stopwatch: race; telescope: stars;
        thermometer: temperature
    """),
    "currency-of-country": true_of("""
        baht: Thailand; dollar: Canada; euro: France; franc: Switzerland; krona: Sweden;
        lira: Turkey; peso: Mexico; pound: United Kingdom; rand: South Africa; ruble: Russia;
        rupee: India; shilling: Kenya; won: Korea; yen: Japan; zloty: Poland
    """),
    "scientist-by-work": true_of("""
        Albert Einstein: relativity; Alexander Fleming: penicillin; Alfred Nobel: dynamite;
        Charles Darwin: Species; Dmitri Mendeleev: periodic; Edward Jenner: smallpox;
        Galileo Galilei: Jupiter; Gregor Mendel: pea; Isaac Newton: motion; Ivan Pavlov: dogs;
        Jane Goodall: chimpanzees; Louis Pasteur: rabies; Marie Curie: radium;
        Stephen Hawking: Brief History
    """),
}
