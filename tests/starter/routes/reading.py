"""Second routes for the reading templates: each finds the answer in the question's own text."""

import re


def split(question):
    """Return the story and the sentence that asks about it."""
    story, asked = question.rsplit(". ", 1)
    return story + ".", asked


def says(text, *patterns):
    return any(re.search(rf"\b{pattern}\b", text, re.IGNORECASE) for pattern in patterns)


def stated(cue, *patterns):
    """Take the cue from the last sentence; the story must link it to the option."""

    def route(v, question, option):
        story, asked = split(question)
        found = re.search(cue, asked)[1]
        return says(story, *(p.format(cue=found, option=option) for p in patterns))

    return route


def where_it_was_put(v, question, option):
    story, asked = split(question)
    places = dict(re.findall(r"[Tt]he (\w+) (?:in|went into) the (\w+)", story))
    return option == "in the " + places[re.search(r"the (\w+)", asked)[1]]


def he_or_she(v, question, option):
    story, asked = split(question)
    female = says(asked, "queen", "girl", "woman", "princess", "mother", "wife")
    return says(story, f"{'she' if female else 'he'} (took|was holding|bought) {option}")


def job_of_neighbour(v, question, option):
    story, asked = split(question)
    if friend := re.search(r"a friend called (\w+)", story):
        story = story.replace("The friend", friend[1])
    who = re.search(r"What (?:is|does) (\w+)", asked)[1]
    return says(story, f"{who}(,| works as| is) a {option}", f"{option} named {who}")


def born_and_living(v, question, option):
    story, asked = split(question)
    stem = re.search(r"\b(born|stud|live)", asked)[1]
    return says(story, rf"{stem}\w* in {option}")


def who_said_what(v, question, option):
    who = re.search(r"How (?:did|was) (\w+)", question)[1]
    return says(question, f'{option}," (said )?{who}', f'{who} (said|replied), "I feel {option}')


def there_and_back(v, question, option):
    story, asked = split(question)
    return says(story, re.search(r"get (.+)\?", asked)[1] + " " + option)


ROUTES = {
    "who-bought-it": stated(r"(\w+)\?", "{option} (bought|chose|paid for) {cue}"),
    "where-it-was-put": where_it_was_put,
    "colour-of-clothing": stated(r"(\w+)\?", "{option} {cue}"),
    "day-of-outing": stated(
        r"(\w+)\?", r"On {option}, \w+ went to the {cue}", "{cue} (was )?on {option}"
    ),
    "name-of-pet": stated(
        r".*the (\w+)", "{cue} (called|and named it) {option}", "{option} the {cue}"
    ),
    "how-many-were-seen": stated(r"many (\w+)", "{option} {cue}"),
    "reason-for-lateness": stated(
        r"What \w+ (\w+)",
        "{cue} (was late|missed dinner) because of {option}",
        "{option} (delayed|that made) {cue}",
    ),
    "who-got-the-gift": stated(
        r"the (\w+)", "gave a {cue} to {option}", "{option} got a {cue}", "sent {option} a {cue}"
    ),
    "he-or-she": he_or_she,
    "change-of-order": stated(
        r"did (\w+)", "{cue} ate {option}", r"{cue} thought about \w+ but ordered {option}"
    ),
    "job-of-neighbour": job_of_neighbour,
    "born-and-living": born_and_living,
    "who-said-what": who_said_what,
    "there-and-back": there_and_back,
    "lost-and-found": stated(r"Who (\w+)", "{option} (had |who )?{cue}"),
}
