"""Second routes to the keys of the money templates. A sum of money is a pile of unit coins."""

from .counting import copies, count_up, deal, exact_bundles, heap, pile, search, take


def money_left_after_several(v):
    purse = pile(v.had)
    for _ in range(v.bought):
        purse = take(purse, v.price)
    return len(purse)


def split_the_bill(v):
    meal = len(take(copies(v.diners, v.share), v.drinks))
    return deal(heap(meal, v.drinks), v.diners)


ROUTES = {
    "total-of-two-prices": lambda v: len(heap(v.first, v.second)),
    "change-from-one-purchase": lambda v: count_up(v.price, v.paid),
    "cost-of-several": lambda v: len(copies(v.bought, v.price)),
    "price-of-one": lambda v: deal(copies(v.bought, v.price), v.bought),
    "how-many-affordable": lambda v: exact_bundles(copies(v.bought, v.price), v.price),
    "still-to-save": lambda v: count_up(v.saved, v.price),
    "price-after-discount": lambda v: len(take(pile(v.price), v.discount)),
    "profit-on-resale": lambda v: len(take(pile(v.sold), v.cost)),
    "value-of-coins": lambda v: len(copies(v.coins, v.worth)),
    "money-left-after-several": money_left_after_several,
    "fee-plus-hourly-charge": lambda v: len(pile(v.fee) + copies(v.hours, v.hourly)),
    "split-the-bill": split_the_bill,
    "price-before-rise": lambda v: search(lambda old: old + v.rise == v.now),
    "loan-paid-in-instalments": lambda v: len(copies(v.payments, v.amount)),
    "missing-price-on-receipt": lambda v: search(lambda n: n + v.drink + v.salad == v.total),
}
