import pytest

from treewise.common.errors import TreewiseError
from treewise.corpus.language import check_language, identify
from treewise.corpus.records import Example, Text
from treewise.parsing.spacy_models import default_pipeline, has_pipeline

SENTENCES = {
    "ca": "El meu germà va comprar una bicicleta nova perquè la vella s'havia espatllat ahir.",
    "da": "Min bror købte en ny cykel, fordi den gamle gik i stykker på vej hjem fra arbejde.",
    "de": "Mein Bruder hat ein neues Fahrrad gekauft, weil das alte gestern kaputt gegangen ist.",
    "el": "Ο αδερφός μου αγόρασε καινούργιο ποδήλατο, επειδή το παλιό χάλασε χθες.",
    "en": "My brother bought a new bicycle because the old one broke on his way home.",
    "es": "Mi hermano compró una bicicleta nueva porque la vieja se rompió ayer por la tarde.",
    "fi": "Veljeni osti uuden polkupyörän, koska vanha meni eilen rikki kotimatkalla.",
    "fr": "Mon frère a acheté un nouveau vélo parce que l'ancien est tombé en panne hier.",
    "hr": "Moj je brat prošli tjedan kupio novi bicikl za tisuću eura tijekom posjeta Zagrebu.",
    "it": "Mio fratello ha comprato una bicicletta nuova perché quella vecchia si è rotta ieri.",
    "ja": "古い自転車が昨日壊れたので、兄は新しいのを買いました。",
    "ko": "어제 낡은 자전거가 고장 나서 형이 새 자전거를 샀습니다.",
    "lt": "Mano brolis nusipirko naują dviratį, nes senasis vakar sugedo pakeliui į namus.",
    "mk": "Брат ми купи нов велосипед, бидејќи стариот се расипа вчера додека си одеше дома.",
    "nb": "Broren min kjøpte en ny sykkel fordi den gamle ble ødelagt på vei hjem fra jobben.",
    "nl": "Mijn broer heeft een nieuwe fiets gekocht, omdat de oude gisteren kapot is gegaan.",
    "pl": "Mój brat kupił nowy rower, ponieważ stary zepsuł się wczoraj w drodze do domu.",
    "pt": "O meu irmão comprou uma bicicleta nova porque a antiga não funcionava desde ontem.",
    "ro": "Fratele meu a cumpărat o bicicletă nouă, pentru că cea veche s-a stricat ieri.",
    "ru": "Мой брат купил новый велосипед, потому что старый вчера сломался по дороге домой.",
    "sl": "Moj brat je kupil novo kolo, ker se je staro včeraj pokvarilo na poti domov.",
    "sv": "Min bror köpte en ny cykel eftersom den gamla gick sönder på vägen hem från jobbet.",
    "uk": "Мій брат купив новий велосипед, тому що старий учора зламався дорогою додому.",
    "zh": "我哥哥买了一辆新自行车，因为旧的那辆昨天在回家的路上坏了。",
}


def examples(**counts):
    codes = [code for code, count in counts.items() for _ in range(count)]
    return [Example("", (Text(SENTENCES[code]),), ()) for code in codes]


@pytest.mark.parametrize("language", SENTENCES)
def test_each_language_with_a_pipeline_is_identified(language):
    assert identify(examples(**{language: 3})) == language
    assert has_pipeline(language)
    assert default_pipeline(language).startswith(f"{language}_core_")


def test_a_mix_is_refused_with_its_shares():
    with pytest.raises(TreewiseError, match=r"\(60% en, 30% zh, 10% es\).*--lang en"):
        identify(examples(zh=6, en=12, es=2))


def test_the_second_text_of_a_pair_counts():
    pair = Example("", (Text(SENTENCES["en"]), Text(SENTENCES["es"])), ())
    with pytest.raises(TreewiseError, match="50% es"):
        identify([pair] * 5)


def test_a_few_repeated_words_can_be_enough():
    texts = ["Ines praised poems", "Tomas mocked bridges", "Mira praised bridges"] * 4
    assert identify([Example("", (Text(text),), ()) for text in texts]) == "en"


def test_a_few_strays_are_no_mix():
    assert identify(examples(de=98, en=2)) == "de"


@pytest.mark.parametrize("texts", [["ok", "no"], ["12 + 7", "3 * 4"], [""], []])
def test_a_guess_is_refused(texts):
    with pytest.raises(TreewiseError, match="--lang"):
        identify([Example("", (Text(text),), ()) for text in texts])


def test_only_texts_that_are_clearly_in_another_language_are_refused():
    check_language([Example("", (Text("Super!"),), ())], "en")
    check_language(examples(zh=3), "zh-hans")
    check_language(examples(de=3), "gsw")  # which the identifier lacks
    with pytest.raises(TreewiseError, match="'en', but are 100% de"):
        check_language(examples(de=1), "en")
