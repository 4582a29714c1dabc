"""Scripts in which spaces do not mark off words."""

import unicodedata

import pytest

from hiernum import Tagger
from hiernum.text.splitters import words_of


@pytest.mark.parametrize(
    ("name", "marked"),
    [
        ("コーヒー", "朝は<コーヒー>を飲む"),
        ("サーバー", "<サーバ>が落ちた"),
        ("コンピュータ", "新しい<コンピューター>です"),
        ("データベース", "<ﾃﾞｰﾀﾍﾞｰｽ>を使う"),
        ("データベース", "<データ・ベース>を使う"),
        ("データ・ベース", "<データベース>を使う"),
        ("アレルギー性鼻炎", "<アレルギー性鼻炎>がある"),
        ("アレルギー", "食物<アレルギー>の検査"),
        ("ケーキ", "コーヒー・<ケーキ>"),
        ("データ", "CSV<データ>2件"),
        ("MRI", "頭部<ＭＲＩ>を撮った"),
        ("MRI", "做<MRI>检查"),
        ("糖尿病", "有2型<糖尿病>10年"),
        ("肺炎", "COVID-19<肺炎>"),
        ("B超", "做了<B超>检查"),
        ("维生素C", "补充<维生素C>片"),
        ("C++", "我用<C++>写"),
        ("고혈압", "<고혈압>을 앓고 있다"),
        ("고혈압", "<고혈압>에서는 흔하다"),
        ("고혈압", "진단은 <고혈압>입니다."),
        ("고혈압", "<고혈압>으로 입원"),
        ("암", "<암>이 있다"),
        ("만성 신장병", "<만성신장병>과 빈혈"),
        ("CT", "<CT>를 찍었다"),
        ("ไข้หวัด", "ฉันเป็น<ไข้หวัด>ครับ"),
        ("มะเร็ง", "ผู้ป่วย<มะเร็ง>ปอด"),
        ("ยา", "กิน<ยา>แล้ว"),
        ("ยา", "กิน<ยา>ลดไข้"),
        ("MRI", "ตรวจ<MRI>แล้ว"),
        ("ເບົາຫວານ", "ລາວເປັນ<ເບົາຫວານ>ມາດົນ"),
        ("ទឹកនោមផ្អែម", "គាត់មានជំងឺ<ទឹកនោមផ្អែម>យូរហើយ"),
        ("ဆီးချို", "သူ<ဆီးချို>ရောဂါရှိတယ်"),
    ],
)
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_a_name_is_found_among_other_words(ontology_of, name, marked, form):
    marked = unicodedata.normalize(form, marked)
    mentions = Tagger(ontology_of(name)).tag(marked.replace("<", "").replace(">", ""))
    assert [(m.start, m.end, m.concept) for m in mentions] == [(marked.find("<"), marked.find(">") - 1, name)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("パン", "パンダを見た"),
        ("データ", "データベースを使う"),
        ("ビル", "ビールを飲む"),
        ("スキー", "スキがない"),
        ("CT", "做了PETCT检查"),
        ("암", "암호를 바꿨다"),
        ("간", "시간이 없다"),
        ("ตา", "เขาตายแล้ว"),
        ("ยา", "ผมยาวมาก"),
        ("มา", "หมา"),
        ("นม", "วันมหาสงกรานต์"),
        ("ไข", "มีไข้"),
        ("糖尿病", "尿糖病"),
    ],
)
def test_a_name_is_not_found_inside_another_word(found, name, text):
    assert found(text, name) == []


def test_a_name_in_another_script_is_found_beside_english(found):
    assert found("The menu said コーヒー and more.", "coffee|コーヒー@ja") == ["coffee"]


def test_linking_keeps_korean_words_whole():
    assert words_of("만성 신장병") == ["만성", "신장병"]
