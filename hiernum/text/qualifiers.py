"""Words that qualify something else, and the adjectives that belong to a noun of another root."""

from hiernum.text.tokens import word_set

_ENGLISH = word_set(
    """left right bilateral unilateral ipsilateral contralateral sided laterality both

    upper lower inner outer middle central peripheral proximal distal lateral medial median anterior posterior
    superior inferior dorsal ventral apical basal axial internal external superficial deep near far

    focal multifocal diffuse local localized localised generalized generalised regional global widespread
    segmental isolated scattered symmetric symmetrical asymmetric asymmetrical partial complete incomplete
    total entire whole full single multiple all any some few many more most less least other various

    mild moderate severe profound slight marked borderline minimal extreme significant serious high low
    large small big little great good better best bad worse worst severity very

    acute subacute chronic progressive nonprogressive transient temporary permanent persistent prolonged brief
    recurrent recurring relapsing episodic intermittent periodic paroxysmal constant continuous fluctuating
    sudden gradual rapid insidious refractory worsening improving early earlier late later recent new old
    previous former onset

    frequent infrequent occasional rare common uncommon usual regular sporadic obligate always never sometimes
    often daily weekly monthly nocturnal diurnal

    normal typical atypical variable affected unaffected healthy present absent excluded unknown unspecified
    possible probable definite"""
)
_RUSSIAN = {
    stem + ending
    for stem in word_set(
        """лев прав двусторонн односторонн верхн нижн передн задн центральн местн очагов диффузн умеренн тяжел
        выраженн остр хроническ ранн поздн част редк постоянн"""
    )
    for ending in word_set("ый ий ой ая яя ое ее ые ие ого его ую юю ых их")
}
# Words that say which side, where, how far, how much, when or how often, and name no thing of their own.
QUALIFYING_WORDS = _ENGLISH | _RUSSIAN

# Words that qualify in one ontology, and name a thing or a finding in another: a sharp pain, a sharps bin.
SOMETIMES_QUALIFYING = word_set(
    """position location localization site side distribution pattern frequency course duration pace
    progression stage grade degree level type status variability predominance
    stable major minor primary secondary general medium positive negative active mobile migratory sharp dull
    tender hard soft long short thick thin slow fast slowly rapidly light heavy front back top bottom
    congenital acquired neonatal infantile childhood juvenile adult young"""
)
# Words by which a heading says that its concepts are qualifiers.
QUALIFIER_HEADINGS = word_set("modifier qualifier attribute characteristic descriptor")

# Nouns with their adjectives from Latin or Greek, to which no suffix rule leads.
_ADJECTIVES = """kidney renal nephric, brain cerebral cerebellar encephalic, heart cardiac coronary
    myocardial, lung pulmonary, liver hepatic, stomach gastric, bowel intestinal enteric, intestine enteric,
    skin cutaneous dermal, eye ocular optic ophthalmic, ear aural otic auricular, nose nasal, mouth oral,
    tooth dental, tongue lingual, lip labial, throat pharyngeal, neck cervical, head cranial cephalic, skull
    cranial, chest thoracic pectoral, breast mammary, belly abdominal, bone osseous skeletal, joint
    articular, nerve neural, vein venous, vessel vascular, bladder vesical, womb uterine, spleen splenic,
    rib costal, arm brachial, thigh femoral, foot pedal plantar, hand manual palmar, finger digital, wrist
    carpal, hair pilar, sun solar, moon lunar, star stellar, earth terrestrial, sea marine maritime, water
    aquatic, river fluvial, city urban municipal, law legal, money monetary financial, finance fiscal, army
    military, navy naval, church ecclesiastical, medicine medical, mind mental, plant botanical, bird avian,
    dog canine, cat feline, horse equine, cattle bovine, mouse murine"""
ADJECTIVES_OF = {noun: adjectives for noun, *adjectives in map(str.split, _ADJECTIVES.split(","))}
