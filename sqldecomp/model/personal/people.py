"""Telling people's names from the names of places and things, which have the same capitals."""

import re
from collections.abc import Collection
from itertools import pairwise

from sqldecomp.model.names import slug

# Common names of many countries, without those that are everyday words, such as Mark and Rose.
# A column of names needs only some of its values to be here.
_GIVEN_NAMES = """
aaron abdul abigail adam adrian ahmad ahmed aisha akira alan albert alberto alejandro aleksandr
alessandro alex alexander alexandra alexei alfred ali alice alicia alison amanda amelia amina amir
amit amy ana ananya anders andre andrea andreas andres andrew andrzej angela anil anita ann anna
anne anthony antoine antonio arjun arthur ashley astrid ava ayse barbara beatriz ben benjamin
bernard beth betty bjorn bob brandon brenda brian bruce bruno camila carl carla carlos carmen carol
caroline catherine charles charlie chiara chidi chloe chris christina christine christopher cindy
claire clara claudia craig cristina cynthia dan daniel daniela danielle dave david deborah deepak
denise dennis diana diane diego dmitri dmitry donald donna dorothy douglas dylan eduardo edward
elena elif elizabeth ella ellen emeka emily emma emre eric erik erin ethan eva eve evelyn fatima
felipe felix fernando fiona francesca francesco francois fred gabriel gabriela gary george gerald
giovanni giulia giuseppe greg gregory guillaume gustavo hannah hans harold harry haruto hassan
heather heidi helen helena henri henry hiroshi hugo hussein ian ibrahim igor ines ingrid irene irina
isaac isabel isabella ivan jack jacob jacqueline jacques james jamie jan jane janet jason javier
jean jeff jeffrey jennifer jeremy jerry jessica jesus jill jim joan joanna joao joe joel johan
johanna johannes john jon jonas jonathan jorge jose joseph josh joshua joyce juan judith judy julia
julian julie jurgen justin karen karim karl kate katherine kathleen katie keith kelly kenji kenneth
kevin kimberly klaus kofi kwame kyle larry lars laura lauren lawrence layla lea lena leo leon
leonardo liam linda lisa lorenzo louis louise luca lucas lucia lucy luis luka lukas luke magnus
mahmoud manuel marc marcelo marco marcos marcus margaret maria marie marilyn mario marta martha
martin mary maryam mateo matteo matthew matthias megan mehmet mei melissa mia michael michel
michelle miguel mike mikhail mohamed mohammad mohammed monica muhammad mustafa nadia nancy natalia
natalie natasha nathan neha nicholas nick nicolas nicole nikolai nina noah nora olga oliver olivia
omar oscar pablo pamela paolo patricia patrick paul paula pavel pedro peter philip philippe pierre
piotr pooja priya rachel rafael rahul raj rajesh ralph ramon raul ravi raymond rebecca ricardo
richard rita robert roberto rodrigo roger ronald rosa ruth ryan sam samantha samuel sandra sanjay
sara sarah scott sean sebastian sergei sergio sharon shirley silvia simon sofia sophia sophie stefan
stephanie stephen steve steven sunil susan sven takashi tatiana teresa theresa thomas tiffany tim
timothy tina todd tom tomas tony tracy tyler valentina vanessa vera veronica victor vijay vikram
vincent vladimir walter wayne wei wendy william wolfgang xavier yuki yusuf zachary zainab zoe
"""
_SURNAMES = """
adams ahmed ali allen almeida alvarez andersen anderson andersson bailey baker becker bennett
bernard bianchi brooks brown campbell carter castillo castro chavez chen choi clark cohen collins
cooper costa cox cruz das davies davis diaz doe dubois dupont edwards evans fernandes fernandez
ferreira fischer flores garcia gomez gonzalez gupta gutierrez hansen harris hassan hernandez
hoffmann howard huang hughes ivanov jackson jansen jensen jimenez johansson johnson jones kaya kelly
khan kim kobayashi kowalski kumar larsen lee lewis li lin liu lopez martin martinez mendoza meyer
miller mitchell moore morales moreau moreno morgan morris muller murphy mustermann myers nakamura
nelson nguyen nielsen novak nowak okafor oliveira ortiz parker patel pereira perez peterson petrov
phillips ramirez ramos reyes richardson rivera roberts robinson rodrigues rodriguez roe rogers
romero rossi ruiz russo sanchez sanders santos sato schmidt schneider schulz scott shah sharma silva
singh smith sousa souza stewart suarez sullivan suzuki takahashi tanaka taylor thomas thompson
torres tran turner wagner walker wang watanabe watson weber williams wilson wong wright wu yamamoto
yang yilmaz zhang zhao zhou
"""
_GIVEN, _FAMILY = frozenset(_GIVEN_NAMES.split()), frozenset(_SURNAMES.split())
_TITLED = re.compile(r"\b(?:(?:Mr|Mrs|Ms|Mx|Mme|Mlle)\.?|(?:Dr|Prof|Miss)\.) [A-ZÀ-Þ]")
_PLACE_WORDS = frozenset({"san", "santa", "sao", "saint", "st", "fort", "port", "lake", "mount"})
_MOST_WORDS = 6


def is_surely_a_name(text: str) -> bool:
    """Look for a title before a name, or a common given name beside a common surname."""
    pairs = pairwise(_words(text))
    return bool(_TITLED.search(text)) or any(
        (a in _GIVEN and b in _FAMILY) or (a in _FAMILY and b in _GIVEN) for a, b in pairs
    )


def share_of_names(texts: Collection[str]) -> float:
    """Measure how many of the texts start or end with a common given name or surname."""

    def has_name(words: list[str]) -> bool:
        if not 0 < len(words) <= _MOST_WORDS or words[0] in _PLACE_WORDS:
            return False
        return any(word in _GIVEN or word in _FAMILY for word in (words[0], words[-1]))

    return sum(has_name(_words(text)) for text in texts) / len(texts) if texts else 0.0


def _words(text: str) -> list[str]:
    return re.findall(r"[^\d_]+", slug(text))
