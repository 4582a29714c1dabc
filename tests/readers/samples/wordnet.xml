<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE LexicalResource SYSTEM "WN-LMF-1.1.dtd">
<LexicalResource>
  <Lexicon id="w" language="en">
    <LexicalEntry id="boat"><Lemma writtenForm="big boat" partOfSpeech="n"/><Sense id="boat1" synset="00000002-n"/></LexicalEntry>
    <LexicalEntry id="ship"><Lemma writtenForm="ship" partOfSpeech="n"/><Sense id="ship1" synset="00000002-n"/></LexicalEntry>
    <LexicalEntry id="vessel"><Lemma writtenForm="vessel" partOfSpeech="n"/><Sense id="vessel1" synset="00000001-n"/></LexicalEntry>
    <LexicalEntry id="hull"><Lemma writtenForm="hull" partOfSpeech="n"/><Sense id="hull1" synset="00000003-n"/></LexicalEntry>
    <LexicalEntry id="cold"><Lemma writtenForm="cold" partOfSpeech="a"/><Sense id="cold1" synset="00000002-a"/></LexicalEntry>
    <LexicalEntry id="torrid"><Lemma writtenForm="torrid" partOfSpeech="s"/><Sense id="torrid1" synset="00000003-a"/></LexicalEntry>
    <LexicalEntry id="hot">
      <Lemma writtenForm="hot" partOfSpeech="a"/>
      <Sense id="hot1" synset="00000001-a"><SenseRelation relType="antonym" target="cold1"/></Sense>
    </LexicalEntry>
    <Synset id="00000001-n" partOfSpeech="n">
      <Definition>a craft</Definition>
      <SynsetRelation relType="hyponym" target="00000002-n"/>
    </Synset>
    <Synset id="00000002-n" partOfSpeech="n" members="ship boat">
      <Definition>a large vessel</Definition>
      <Example>the ship sailed</Example>
      <SynsetRelation relType="mero_part" target="00000003-n"/>
    </Synset>
    <Synset id="00000003-n" partOfSpeech="n"><Definition>a body</Definition></Synset>
    <Synset id="00000001-a" partOfSpeech="a">
      <Definition>of high temperature</Definition>
      <SynsetRelation relType="similar" target="00000003-a"/>
    </Synset>
    <Synset id="00000002-a" partOfSpeech="a"><Definition>of low temperature</Definition></Synset>
    <Synset id="00000003-a" partOfSpeech="s">
      <Definition>very hot</Definition>
      <SynsetRelation relType="similar" target="00000001-a"/>
    </Synset>
  </Lexicon>
</LexicalResource>
