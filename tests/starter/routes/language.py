"""Second routes for the language templates: spelling rules, or tables from answer to word."""

import re


def table(text):
    """Read "answer:word" pairs; an answer may appear with several words."""
    return {tuple(pair.split(":")) for pair in text.split()}


PAST = table("""
    ate:eat chose:choose drew:draw drove:drive fell:fall flew:fly gave:give grew:grow knew:know
    rode:ride rose:rise saw:see spoke:speak threw:throw went:go wrote:write
""")
OPPOSITES = table("""
    beautiful:ugly cold:hot cowardly:brave dangerous:safe difficult:easy dirty:clean dry:wet
    late:early narrow:wide poor:rich quiet:loud rude:polite sad:happy shallow:deep slow:fast
    weak:strong
""")
# Loose senses are listed too, so that an arguable distractor fails the test.
SYNONYMS = table("""
    allow:permit answer:reply buy:purchase choose:select close:shut cry:weep cry:yell
    disappear:vanish disappear:depart disappear:conceal fix:repair help:assist hide:conceal
    hide:vanish jump:leap leave:depart leave:vanish leave:permit shout:yell start:begin
    start:depart start:leap stay:remain throw:toss
""")
FEMININE = table("""
    actress:actor aunt:uncle cow:bull daughter:son ewe:ram hen:rooster mare:stallion mother:father
    niece:nephew nun:monk nun:brother queen:king sister:brother sister:monk wife:husband
    witch:wizard
""")
PAIRS = table("""
    arrow:bow blood:flesh butter:bread demand:supply effect:cause error:trial fork:knife
    groom:bride key:lock lightning:thunder nail:hammer order:law pepper:salt saucer:cup
    thread:needle
""")
NOUNS = table("""
    anger:angry beauty:beautiful depth:deep patience:patient pride:proud silence:silent
    strength:strong wisdom:wise
""")
# Respellings that bring words of one sound to one spelling, applied in order.
SOUNDS = [
    ("^kn", "n"),
    ("^wr", "r"),
    ("^who", "ho"),
    ("ight", "ite"),
    ("ower", "our"),
    ("^pear", "pair"),
    ("ere$", "eer"),
    ("ea|ie", "ee"),
    ("ew$", "ue"),
    ("^son", "sun"),
    (r"ai(\w)$", r"a\1e"),
    (r"oa(\w)$", r"o\1e"),
]


def quoted(question):
    return re.findall(r'"([^"]+)"', question)[-1]


def plural(v, question, option):
    word = quoted(question)
    rules = [("fe?$", "ves"), ("oo", "ee"), ("ouse", "ice"), ("man", "men"), ("x$", "xen")]
    for old, new in [*rules, ("ld$", "ldren")]:
        if re.search(old, word):
            return option == re.sub(old, new, word)
    return False


def comparative(v, question, option):
    word = v.word.plain
    stem = re.sub(r"^([^aeiou]+[aeiou])([gnt])$", r"\1\2\2", word)
    regular = re.sub("y$", "i", stem).removesuffix("e") + "er"
    return option == {"good": "better", "bad": "worse"}.get(word, regular)


def rhyme(v, question, option):
    def ending(word):
        return re.sub("^[^aeiou]+", "", word)

    return ending(option) == ending(quoted(question))


def sound(word):
    for old, new in SOUNDS:
        word = re.sub(old, new, word)
    return word


def contraction(v, question, option):
    return quoted(question) == option.replace("will ", "wo ").replace(" not", "n't")


def ordinal(v, question, option):
    word = v.number.count
    stem = word
    for old, new in [("ve$", "f"), ("y$", "ie"), ("t$", ""), ("ne$", "n")]:
        stem = re.sub(old, new, stem)
    return option == {"one": "first", "two": "second", "three": "third"}.get(word, stem + "th")


def noun_from_adjective(v, question, option):
    word = v.word.adjective
    regular = {word + suffix for suffix in ("th", "ry", "dom", "ty", "y")}
    regular.add(re.sub("y$", "i", word) + "ness")
    return option in regular or (option, word) in NOUNS


def part_of_speech(v, question, option):
    words = quoted(question).rstrip(".").split()
    parts = dict(zip(words, ["article", "adjective", "noun", "verb", "adverb"], strict=True))
    return f"the {parts[option]}" in question


def reflexive(v, question, option):
    stems = {"my": "I", "your": "You", "him": "He", "her": "She", "our": "We", "them": "They"}
    return quoted(question).split()[0] == stems[re.sub("sel(f|ves)$", "", option)]


ROUTES = {
    "irregular-plural": plural,
    "simple-past": lambda v, question, option: (option, v.verb.base) in PAST,
    "opposite-adjective": lambda v, question, option: (option, quoted(question)) in OPPOSITES,
    "comparative-form": comparative,
    "verb-with-same-meaning": lambda v, question, option: (option, v.word.given) in SYNONYMS,
    "rhyming-word": rhyme,
    "same-sound": lambda v, question, option: sound(option) == sound(quoted(question)),
    "first-letter": lambda v, question, option: quoted(question).upper().startswith(option),
    "expand-contraction": contraction,
    "ordinal-word": ordinal,
    "feminine-counterpart": lambda v, question, option: (option, quoted(question)) in FEMININE,
    "noun-from-adjective": noun_from_adjective,
    "part-of-speech": part_of_speech,
    "fixed-pair": lambda v, question, option: (option, quoted(question).split()[0]) in PAIRS,
    "reflexive-pronoun": reflexive,
}
