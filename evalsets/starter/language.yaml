# Word forms and meanings. Every option is a real word: a misspelt distractor could be ruled out
# without reading the question.

- id: irregular-plural
  kind: choice
  skill: language
  text:
    - 'What is the plural of "{{ word.one }}"?'
    - 'What is the plural form of the noun "{{ word.one }}"?'
    - 'How do you write "{{ word.one }}" when there is more than one?'
  slots:
    word:
      - {one: child, many: children}
      - {one: mouse, many: mice}
      - {one: tooth, many: teeth}
      - {one: foot, many: feet}
      - {one: goose, many: geese}
      - {one: man, many: men}
      - {one: woman, many: women}
      - {one: knife, many: knives}
      - {one: leaf, many: leaves}
      - {one: wolf, many: wolves}
      - {one: wife, many: wives}
      - {one: shelf, many: shelves}
      - {one: thief, many: thieves}
      - {one: loaf, many: loaves}
      - {one: ox, many: oxen}
      - {one: half, many: halves}
    b: {like: word}
  choices: ["{{ word.many }}", "{{ word.one }}", "{{ b.many }}", "{{ b.one }}"]
  answer: "{{ word.many }}"

- id: simple-past
  kind: choice
  skill: language
  text:
    - 'What is the simple past tense of "{{ verb.base }}"?'
    - "Today I {{ verb.base }}. Yesterday I ___. Which form of the same verb fills the gap?"
    - 'How is the verb "to {{ verb.base }}" written in the simple past?'
  slots:
    verb:
      - {base: eat, past: ate, participle: eaten}
      - {base: go, past: went, participle: gone}
      - {base: write, past: wrote, participle: written}
      - {base: speak, past: spoke, participle: spoken}
      - {base: fly, past: flew, participle: flown}
      - {base: drive, past: drove, participle: driven}
      - {base: draw, past: drew, participle: drawn}
      - {base: ride, past: rode, participle: ridden}
      - {base: fall, past: fell, participle: fallen}
      - {base: grow, past: grew, participle: grown}
      - {base: give, past: gave, participle: given}
      - {base: choose, past: chose, participle: chosen}
      - {base: know, past: knew, participle: known}
      - {base: rise, past: rose, participle: risen}
      - {base: throw, past: threw, participle: thrown}
      - {base: see, past: saw, participle: seen}
    b: {like: verb}
  choices: ["{{ verb.past }}", "{{ verb.participle }}", "{{ b.past }}", "{{ b.participle }}"]
  answer: "{{ verb.past }}"

- id: opposite-adjective
  kind: choice
  skill: language
  text:
    - 'What is the opposite of "{{ word.given }}"?'
    - 'Which word means the opposite of "{{ word.given }}"?'
    - 'What is an antonym of the adjective "{{ word.given }}"?'
  slots:
    word:
      - {given: hot, opposite: cold, similar: warm, theme: weather}
      - {given: fast, opposite: slow, similar: quick, theme: time}
      - {given: wet, opposite: dry, similar: damp, theme: weather}
      - {given: rich, opposite: poor, similar: wealthy, theme: power}
      - {given: happy, opposite: sad, similar: glad, theme: manner}
      - {given: clean, opposite: dirty, similar: neat, theme: looks}
      - {given: loud, opposite: quiet, similar: noisy, theme: manner}
      - {given: strong, opposite: weak, similar: mighty, theme: power}
      - {given: wide, opposite: narrow, similar: broad, theme: extent}
      - {given: deep, opposite: shallow, similar: profound, theme: extent}
      - {given: easy, opposite: difficult, similar: effortless, theme: extent}
      - {given: polite, opposite: rude, similar: courteous, theme: manner}
      - {given: safe, opposite: dangerous, similar: secure, theme: power}
      - {given: early, opposite: late, similar: prompt, theme: time}
      - {given: brave, opposite: cowardly, similar: bold, theme: power}
      - {given: ugly, opposite: beautiful, similar: hideous, theme: looks}
    b: {like: word}
  require: ["word.theme != b.theme"]    # within a theme, a second opposite could be argued for
  choices: ["{{ word.opposite }}", "{{ word.similar }}", "{{ b.opposite }}", "{{ b.similar }}"]
  answer: "{{ word.opposite }}"

- id: comparative-form
  kind: choice
  skill: language
  text:
    - 'What is the comparative form of "{{ word.plain }}"?'
    - 'This one is {{ word.plain }}, but that one is even ___. Which form of "{{ word.plain }}" fills the gap?'
    - 'Which form of the adjective "{{ word.plain }}" goes before "than"?'
  slots:
    word:
      - {plain: big, more: bigger, most: biggest}
      - {plain: good, more: better, most: best}
      - {plain: bad, more: worse, most: worst}
      - {plain: happy, more: happier, most: happiest}
      - {plain: hot, more: hotter, most: hottest}
      - {plain: thin, more: thinner, most: thinnest}
      - {plain: easy, more: easier, most: easiest}
      - {plain: heavy, more: heavier, most: heaviest}
      - {plain: tall, more: taller, most: tallest}
      - {plain: wide, more: wider, most: widest}
      - {plain: fast, more: faster, most: fastest}
      - {plain: cold, more: colder, most: coldest}
      - {plain: long, more: longer, most: longest}
      - {plain: cheap, more: cheaper, most: cheapest}
      - {plain: dark, more: darker, most: darkest}
    b: {like: word}
  choices: ["{{ word.more }}", "{{ word.most }}", "{{ b.more }}", "{{ b.most }}"]
  answer: "{{ word.more }}"

- id: verb-with-same-meaning
  kind: choice
  skill: language
  text:
    - 'Which verb means the same as "{{ word.given }}"?'
    - 'What is a synonym of the verb "{{ word.given }}"?'
    - 'What is another way to say "to {{ word.given }}"?'
  slots:
    word:
      - {given: begin, same: start}
      - {given: purchase, same: buy}
      - {given: repair, same: fix}
      - {given: assist, same: help}
      - {given: reply, same: answer}
      - {given: select, same: choose}
      - {given: shut, same: close}
      - {given: leap, same: jump}
      - {given: yell, same: shout}
      - {given: weep, same: cry}
      - {given: conceal, same: hide}
      - {given: depart, same: leave}
      - {given: permit, same: allow}
      - {given: toss, same: throw}
      - {given: vanish, same: disappear}
      - {given: remain, same: stay}
    b: {like: word}
    c: {like: word}
    d: {like: word}
  require:                  # meanings close enough to be argued for never meet
    - "not (word.given == 'yell' and 'cry' in [b.same, c.same, d.same])"
    - "not (word.given == 'vanish' and 'leave' in [b.same, c.same, d.same])"
    - "not (word.given == 'vanish' and 'hide' in [b.same, c.same, d.same])"
    - "not (word.given == 'depart' and 'start' in [b.same, c.same, d.same])"
    - "not (word.given == 'leap' and 'start' in [b.same, c.same, d.same])"
    - "not (word.given in ['depart', 'conceal'] and 'disappear' in [b.same, c.same, d.same])"
    - "not (word.given in ['permit', 'toss'] and 'leave' in [b.same, c.same, d.same])"
  choices: ["{{ word.same }}", "{{ b.same }}", "{{ c.same }}", "{{ d.same }}"]
  answer: "{{ word.same }}"

- id: rhyming-word
  kind: choice
  skill: language
  text:
    - 'What is a word that rhymes with "{{ word.given }}"?'
    - 'A poet needs a rhyme for "{{ word.given }}". What word would do?'
    - 'What word makes a rhyming pair with "{{ word.given }}"?'
  slots:
    word:
      - {given: cat, rhyme: hat}
      - {given: king, rhyme: ring}
      - {given: light, rhyme: night}
      - {given: cake, rhyme: lake}
      - {given: ball, rhyme: wall}
      - {given: boat, rhyme: coat}
      - {given: moon, rhyme: spoon}
      - {given: bell, rhyme: shell}
      - {given: rain, rhyme: train}
      - {given: book, rhyme: cook}
      - {given: mouse, rhyme: house}
      - {given: clock, rhyme: rock}
      - {given: sheep, rhyme: sleep}
      - {given: jump, rhyme: pump}
      - {given: star, rhyme: car}
      - {given: fish, rhyme: dish}
    b: {like: word}
    c: {like: word}
    d: {like: word}
  choices: ["{{ word.rhyme }}", "{{ b.rhyme }}", "{{ c.rhyme }}", "{{ d.rhyme }}"]
  answer: "{{ word.rhyme }}"

- id: same-sound
  kind: choice
  skill: language
  text:
    - 'Which word sounds the same as "{{ word.given }}" but is spelled differently?'
    - 'What is a homophone of "{{ word.given }}"?'
    - 'Which other word is pronounced just like "{{ word.given }}"?'
  slots:
    word:
      - {given: sea, twin: see}
      - {given: flour, twin: flower}
      - {given: knight, twin: night}
      - {given: write, twin: right}
      - {given: pair, twin: pear}
      - {given: sun, twin: son}
      - {given: meet, twin: meat}
      - {given: tail, twin: tale}
      - {given: week, twin: weak}
      - {given: blew, twin: blue}
      - {given: hear, twin: here}
      - {given: mail, twin: male}
      - {given: piece, twin: peace}
      - {given: road, twin: rode}
      - {given: plane, twin: plain}
      - {given: hole, twin: whole}
    b: {like: word}
    c: {like: word}
    d: {like: word}
  choices: ["{{ word.twin }}", "{{ b.twin }}", "{{ c.twin }}", "{{ d.twin }}"]
  answer: "{{ word.twin }}"

- id: first-letter
  kind: choice
  skill: language
  text:
    - 'What is the first letter of the word "{{ word.text }}"?'
    - 'Which letter does the word "{{ word.text }}" begin with?'
    - 'When you spell "{{ word.text }}", which letter do you write first?'
  slots:
    word:
      - {text: garden, start: G, end: N}
      - {text: winter, start: W, end: R}
      - {text: basket, start: B, end: T}
      - {text: pencil, start: P, end: L}
      - {text: market, start: M, end: T}
      - {text: doctor, start: D, end: R}
      - {text: forest, start: F, end: T}
      - {text: lemon, start: L, end: N}
      - {text: rabbit, start: R, end: T}
      - {text: tiger, start: T, end: R}
      - {text: silver, start: S, end: R}
      - {text: hotel, start: H, end: L}
      - {text: castle, start: C, end: E}
      - {text: number, start: N, end: R}
      - {text: violin, start: V, end: N}
      - {text: jacket, start: J, end: T}
    b: {like: word}
    c: {like: word}
  choices: ["{{ word.start }}", "{{ word.end }}", "{{ b.start }}", "{{ c.start }}"]
  answer: "{{ word.start }}"

- id: expand-contraction
  kind: choice
  skill: language
  text:
    - 'What is "{{ word.short }}" short for?'
    - 'How is the contraction "{{ word.short }}" written out in full?'
    - 'Which two words are joined in "{{ word.short }}"?'
  slots:
    word:
      - {short: won't, full: will not}
      - {short: didn't, full: did not}
      - {short: isn't, full: is not}
      - {short: aren't, full: are not}
      - {short: wasn't, full: was not}
      - {short: weren't, full: were not}
      - {short: hasn't, full: has not}
      - {short: haven't, full: have not}
      - {short: hadn't, full: had not}
      - {short: doesn't, full: does not}
      - {short: don't, full: do not}
      - {short: couldn't, full: could not}
      - {short: wouldn't, full: would not}
      - {short: shouldn't, full: should not}
      - {short: mustn't, full: must not}
    b: {like: word}
    c: {like: word}
    d: {like: word}
  choices: ["{{ word.full }}", "{{ b.full }}", "{{ c.full }}", "{{ d.full }}"]
  answer: "{{ word.full }}"

- id: ordinal-word
  kind: choice
  skill: language
  text:
    - 'What is the ordinal form of the number "{{ number.count }}"?'
    - "A runner finishes in position number {{ number.count }}. Which place is that?"
    - "Which ordinal word describes item number {{ number.count }} in a list?"
  slots:
    number:
      - {count: three, place: third}
      - {count: one, place: first}
      - {count: two, place: second}
      - {count: five, place: fifth}
      - {count: four, place: fourth}
      - {count: six, place: sixth}
      - {count: seven, place: seventh}
      - {count: eight, place: eighth}
      - {count: nine, place: ninth}
      - {count: ten, place: tenth}
      - {count: eleven, place: eleventh}
      - {count: twelve, place: twelfth}
      - {count: fifteen, place: fifteenth}
      - {count: twenty, place: twentieth}
    b: {like: number}
    c: {like: number}
    d: {like: number}
  choices: ["{{ number.place }}", "{{ b.place }}", "{{ c.place }}", "{{ d.place }}"]
  answer: "{{ number.place }}"

- id: feminine-counterpart
  kind: choice
  skill: language
  text:
    - 'What is the feminine counterpart of "{{ word.male }}"?'
    - '"Man" is to "woman" as "{{ word.male }}" is to what?'
    - 'Which word is the female equivalent of "{{ word.male }}"?'
  slots:
    word:
      - {male: king, female: queen}
      - {male: uncle, female: aunt}
      - {male: brother, female: sister}
      - {male: nephew, female: niece}
      - {male: son, female: daughter}
      - {male: husband, female: wife}
      - {male: father, female: mother}
      - {male: monk, female: nun}
      - {male: bull, female: cow}
      - {male: rooster, female: hen}
      - {male: stallion, female: mare}
      - {male: wizard, female: witch}
      - {male: actor, female: actress}
      - {male: ram, female: ewe}
    b: {like: word}
    c: {like: word}
  require:                  # monks and nuns are also called brothers and sisters
    - "not (word.male == 'monk' and 'sister' in [b.female, c.female])"
    - "not (word.male == 'brother' and 'nun' in [b.female, c.female])"
  choices: ["{{ word.female }}", "{{ b.female }}", "{{ c.female }}", "{{ b.male }}"]
  answer: "{{ word.female }}"

- id: noun-from-adjective
  kind: choice
  skill: language
  text:
    - 'Which noun is formed from the adjective "{{ word.adjective }}"?'
    - 'What does "{{ word.adjective }}" become as a noun?'
    - 'What is the noun form of "{{ word.adjective }}"?'
  slots:
    word:
      - {adjective: strong, noun: strength, adverb: strongly}
      - {adjective: wise, noun: wisdom, adverb: wisely}
      - {adjective: deep, noun: depth, adverb: deeply}
      - {adjective: proud, noun: pride, adverb: proudly}
      - {adjective: angry, noun: anger, adverb: angrily}
      - {adjective: warm, noun: warmth, adverb: warmly}
      - {adjective: brave, noun: bravery, adverb: bravely}
      - {adjective: free, noun: freedom, adverb: freely}
      - {adjective: safe, noun: safety, adverb: safely}
      - {adjective: kind, noun: kindness, adverb: kindly}
      - {adjective: honest, noun: honesty, adverb: honestly}
      - {adjective: beautiful, noun: beauty, adverb: beautifully}
      - {adjective: patient, noun: patience, adverb: patiently}
      - {adjective: happy, noun: happiness, adverb: happily}
      - {adjective: silent, noun: silence, adverb: silently}
    b: {like: word}
  choices: ["{{ word.noun }}", "{{ word.adverb }}", "{{ b.noun }}", "{{ b.adverb }}"]
  answer: "{{ word.noun }}"

- id: part-of-speech
  kind: choice
  skill: language
  reserve: true
  text:
    - 'In the sentence "The {{ line.adjective }} {{ line.noun }} {{ line.verb }} {{ line.adverb }}", which word is the {{ part }}?'
    - '"The {{ line.adjective }} {{ line.noun }} {{ line.verb }} {{ line.adverb }}." What is the {{ part }} in this sentence?'
  slots:
    line:
      - {adjective: hungry, noun: dog, verb: barked, adverb: loudly}
      - {adjective: little, noun: bird, verb: sang, adverb: sweetly}
      - {adjective: old, noun: man, verb: walked, adverb: slowly}
      - {adjective: young, noun: girl, verb: smiled, adverb: shyly}
      - {adjective: tall, noun: teacher, verb: spoke, adverb: clearly}
      - {adjective: brave, noun: soldier, verb: fought, adverb: fiercely}
      - {adjective: tiny, noun: baby, verb: slept, adverb: peacefully}
      - {adjective: heavy, noun: door, verb: opened, adverb: suddenly}
      - {adjective: happy, noun: child, verb: laughed, adverb: softly}
      - {adjective: new, noun: engine, verb: ran, adverb: smoothly}
      - {adjective: nervous, noun: student, verb: waited, adverb: quietly}
      - {adjective: wide, noun: river, verb: flowed, adverb: gently}
    part: [verb, noun, adjective, adverb]
  let:
    key: >-
      line.verb if part == 'verb' else line.noun if part == 'noun'
      else line.adjective if part == 'adjective' else line.adverb
  choices: ["{{ line.adjective }}", "{{ line.noun }}", "{{ line.verb }}", "{{ line.adverb }}"]
  answer: "{{ key }}"

- id: fixed-pair
  kind: choice
  skill: language
  reserve: true
  text:
    - 'Which word completes the common phrase "{{ pair.left }} and ___"?'
    - 'In a well-known English word pair, what follows "{{ pair.left }} and"?'
    - 'People often say "{{ pair.left }} and" what?'
  slots:
    pair:
      - {left: salt, right: pepper}
      - {left: thunder, right: lightning}
      - {left: knife, right: fork}
      - {left: trial, right: error}
      - {left: law, right: order}
      - {left: lock, right: key}
      - {left: bow, right: arrow}
      - {left: needle, right: thread}
      - {left: supply, right: demand}
      - {left: cause, right: effect}
      - {left: flesh, right: blood}
      - {left: hammer, right: nail}
      - {left: cup, right: saucer}
      - {left: bride, right: groom}
      - {left: bread, right: butter}
    b: {like: pair}
    c: {like: pair}
    d: {like: pair}
  choices: ["{{ pair.right }}", "{{ b.right }}", "{{ c.right }}", "{{ d.right }}"]
  answer: "{{ pair.right }}"

- id: reflexive-pronoun
  kind: choice
  skill: language
  reserve: true
  text:
    - 'Which word completes the sentence "{{ who.subject }} {{ deed }} all by ___"?'
    - '"{{ who.subject }} {{ deed }} ___, with no help." Which reflexive pronoun fills the gap?'
  slots:
    who:
      - {subject: She, reflexive: herself}
      - {subject: We, reflexive: ourselves}
      - {subject: I, reflexive: myself}
      - {subject: They, reflexive: themselves}
      - {subject: He, reflexive: himself}
      - {subject: You, reflexive: yourself}
    deed:
      - baked the cake
      - painted the fence
      - fixed the bike
      - built the shed
      - cooked the dinner
      - cleaned the house
      - wrote the song
      - solved the puzzle
      - planted the tree
      - carried the boxes
      - washed the car
      - drew the map
    b: {like: who}
    c: {like: who}
    d: {like: who}
  choices: ["{{ who.reflexive }}", "{{ b.reflexive }}", "{{ c.reflexive }}", "{{ d.reflexive }}"]
  answer: "{{ who.reflexive }}"
