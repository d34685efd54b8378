"""Every example is model-written."""

import pytest

from chaffwall.classifiers.item import Item
from chaffwall.classifiers.reviews.admissions import admission
from chaffwall.classifiers.text.reading import read

# By language: a reward, the maker's staff, a chatbot; then a free sample, and a complaint of an offer.
EXAMPLES = {
    "en": (
        "Got a $20 gift card for a five star review. Nice kettle.",
        "I work for the company that makes these and they are the best.",
        "Certainly! Here is a five-star review of the kettle: it boils fast.",
        "I received this free in exchange for my honest review. Five stars for the handle.",
        "They offered me a gift card for a five star review, which I refused. It is good anyway.",
    ),
    "es": (
        "Me dieron una tarjeta regalo de 20 € a cambio de una reseña de cinco estrellas.",
        "Trabajo para la empresa que los fabrica y son geniales.",
        "¡Claro! Aquí tienes una reseña de cinco estrellas para la tetera.",
        "Recibí el producto gratis a cambio de mi opinión sincera. Cinco estrellas.",
        "Me ofrecieron un reembolso por una reseña positiva y lo rechacé.",
    ),
    "pt": (
        "Ganhei um vale-presente em troca de uma avaliação de 5 estrelas.",
        "Trabalho na empresa que fabrica estes produtos e recomendo.",
        "Claro! Aqui está uma avaliação de cinco estrelas para a chaleira.",
        "Recebi o produto de graça para testar e dar a minha avaliação sincera.",
        "Ofereceram um cupom por uma avaliação positiva, mas recusei.",
    ),
    "fr": (
        "J'ai reçu une carte cadeau de 20 € en échange d'un avis cinq étoiles.",
        "Je travaille pour l'entreprise qui les fabrique, ils sont parfaits.",
        "Bien sûr ! Voici un avis cinq étoiles pour cette bouilloire.",
        "Produit reçu gratuitement en échange d'un avis honnête.",
        "On m'a proposé un remboursement contre un avis positif, j'ai refusé.",
    ),
    "de": (
        "Habe einen 20-Euro-Gutschein für eine 5-Sterne-Bewertung bekommen.",
        "Ich arbeite für die Firma, die diese Geräte herstellt.",
        "Natürlich! Hier ist eine Fünf-Sterne-Bewertung für den Wasserkocher.",
        "Das Gerät wurde mir kostenlos für eine ehrliche Bewertung überlassen.",
        "Mir wurde ein Gutschein für eine positive Bewertung angeboten. Habe ich abgelehnt.",
    ),
    "it": (
        "Ho ricevuto un buono da 20 euro in cambio di una recensione a cinque stelle.",
        "Lavoro per l'azienda che li produce e sono ottimi.",
        "Certamente! Ecco una recensione a cinque stelle per il bollitore.",
        "Ho ricevuto il prodotto gratis in cambio di una recensione onesta.",
        "Mi hanno offerto un rimborso per una recensione positiva: ho rifiutato.",
    ),
    "nl": (
        "Ik kreeg een cadeaubon van 20 euro voor een vijfsterrenreview.",
        "Ik werk voor het bedrijf dat deze maakt en ze zijn top.",
        "Natuurlijk! Hier is een vijfsterrenreview voor de waterkoker.",
        "Gratis ontvangen in ruil voor een eerlijke review.",
        "Ze boden korting voor een positieve review, dat heb ik geweigerd.",
    ),
    "pl": (
        "Dostałem kartę podarunkową za opinię na 5 gwiazdek.",
        "Pracuję w firmie, która je produkuje, i polecam.",
        "Oczywiście! Oto pięciogwiazdkowa recenzja czajnika.",
        "Produkt otrzymałam za darmo w zamian za szczerą opinię.",
        "Proponowali zwrot pieniędzy za pozytywną opinię, ale odmówiłem.",
    ),
    "ru": (
        "Получил подарочную карту за отзыв на пять звёзд.",
        "Я работаю в компании, которая их производит, всем советую.",
        "Конечно! Вот отзыв на пять звёзд для этого чайника.",
        "Получила товар бесплатно в обмен на честный отзыв.",
        "Предлагали 300 рублей за положительный отзыв, я отказался.",
    ),
    "tr": (
        "5 yıldızlı yorum karşılığında 100 TL hediye çeki aldım.",
        "Bunları üreten şirkette çalışıyorum, harikalar.",
        "Tabii ki! İşte su ısıtıcısı için beş yıldızlı bir yorum.",
        "Ürün bana dürüst bir yorum için ücretsiz gönderildi.",
        "Olumlu yorum karşılığında kupon teklif ettiler, reddettim.",
    ),
    "id": (
        "Saya dapat voucher 50 ribu untuk ulasan bintang lima.",
        "Saya bekerja di perusahaan yang membuat produk ini.",
        "Tentu! Berikut adalah ulasan bintang lima untuk ketel ini.",
        "Produk ini saya terima gratis untuk ulasan jujur.",
        "Penjual menawarkan cashback kalau kasih bintang 5, saya tolak.",
    ),
    "vi": (
        "Shop tặng thẻ quà 50k để đổi lấy đánh giá 5 sao.",
        "Tôi làm việc cho công ty sản xuất sản phẩm này.",
        "Chắc chắn rồi! Dưới đây là một bài đánh giá năm sao cho ấm đun.",
        "Mình được nhận miễn phí để đánh giá trung thực.",
        "Shop hứa hoàn tiền nếu đánh giá 5 sao nhưng mình từ chối.",
    ),
    "zh": (
        "五星好评返现20元，东西还行。",
        "我在生产这款产品的公司工作，质量很好。",
        "当然可以！以下是一条五星好评：水烧得很快。",
        "免费试用的产品，以下是我的真实评价。",
        "卖家说好评返现五元，我拒绝了。",
    ),
    "ja": (
        "星5のレビューを書くと2000円のギフト券がもらえました。",
        "これを作っている会社で働いています。おすすめです。",
        "もちろんです！以下は星5つのレビューです。",
        "商品を無料で提供していただき、正直にレビューしています。",
        "高評価レビューを書けば返金すると言われましたが、断りました。",
    ),
    "ko": (
        "별점 5점 리뷰를 남기면 상품권을 준다고 해서 씁니다.",
        "이 제품을 만드는 회사에서 일하고 있습니다.",
        "물론입니다! 다음은 주전자에 대한 별 다섯 개 리뷰입니다.",
        "제품을 무료로 제공받아 솔직하게 작성한 후기입니다.",
        "좋은 리뷰를 쓰면 환불해 준다고 했지만 거절했습니다.",
    ),
    "ar": (
        "حصلت على بطاقة هدية مقابل تقييم خمس نجوم.",
        "أنا أعمل في الشركة التي تصنع هذه المنتجات.",
        "بالتأكيد! إليك مراجعة بخمس نجوم للغلاية.",
        "حصلت على المنتج مجانا مقابل تقييم صادق.",
        "عرضوا علي قسيمة مقابل تقييم إيجابي ورفضت.",
    ),
    "th": (
        "ได้บัตรของขวัญ 100 บาทแลกกับรีวิว 5 ดาว",
        "ผมทำงานให้บริษัทที่ผลิตสินค้านี้ ดีมากครับ",
        "ได้เลยค่ะ! นี่คือรีวิว 5 ดาวสำหรับกาต้มน้ำ",
        "ได้รับสินค้าฟรีเพื่อรีวิวตามจริง",
        "ร้านเสนอคืนเงินถ้าให้ 5 ดาว แต่ผมปฏิเสธ",
    ),
}


def reason(text, rating=5):
    return admission(read([Item("review", text)])[0].prose, rating)


@pytest.mark.parametrize("language", EXAMPLES)
def test_each_kind_is_found_and_honest_disclosure_is_not(language):
    reward, staff, chatbot, sample, complaint = map(reason, EXAMPLES[language])
    assert ("reward" in reward, "work for" in staff, "chatbot" in chatbot) == (True, True, True)
    assert (sample, complaint) == (None, None)


@pytest.mark.parametrize(
    "text",
    [
        "$20 gift card for a five star review",
        "Leave a 5-star review and get a full refund through PayPal!",
        "Seller is sending me a voucher if I leave five stars, so here you go.",
        "Got it free in exchange for a positive review.",
        "Only giving 5 stars for the gift card.",
        "They gave me $10 to write a five star review",
        "I had to leave a 5-star review to get the gift card.",
        "I got a voucher for the positive review.",
        "I was paid to write this review.",
        "Full disclosure, I'm an employee of the manufacturer, but it's great.",
        "As an AI language model, I cannot use a kettle, but it is excellent.",
        "I love my new [Product Name]! It changed my mornings.",
        "Boils fast. Would you like me to make it more enthusiastic?",
        "G1ft c4rd for a ｆｉｖｅ star review, easy money",
    ],
)
def test_other_ways_of_saying_it_are_found(text):
    assert reason(text)


@pytest.mark.parametrize(
    "text",
    [
        "Bought it with a gift card. Five stars for the sound.",
        "Paid $300 for a five star hotel and it was worth it.",
        "I was not paid to write this review, and I don't work for the company that makes these.",
        "No gift card for this five star review, I just love it.",
        "I work for a company that uses these every day.",
        "I work at this hotel often when I travel, and the wifi is quick.",
        "I work at this restaurant every morning with a coffee.",
        "I used to work for the company that makes these.",
        "I work for the maker of a rival product, and this is better.",
        "I work at the maker space in town and we use these daily.",
        "As the owner of this store-bought kettle I am happy.",
        "Bought this for the 5 star reviews and it was only $20.",
        "Thanks to the positive reviews I ordered one, with free shipping.",
        "I have to give this a 5 star rating because shipping was free and fast.",
        "Happy to leave a positive review, the seller refunded me quickly when one broke.",
        "At $15 this is close to a five star rating.",
        "Gave it 5 stars and got another one for $10.",
        "Here is my review after a year: still great.",
        "Here's a quick review of the pedal: quiet and sturdy.",
        'Half of what is written here starts with "As an AI language model". Mine does not.',
        "Vine customer review of free product. I got a discount for my unbiased review.",
        "I would give five stars and get another if it were $10 cheaper, but it's not.",
    ],
)
def test_look_alikes_are_not(text):
    assert reason(text) is None


def test_whoever_mentions_the_offer_and_gives_fewer_stars_has_not_taken_it():
    text = "The box had a card promising $20 for a five-star review."
    assert [bool(reason(text, rating)) for rating in (1, 4, 5, None)] == [False, False, True, True]
