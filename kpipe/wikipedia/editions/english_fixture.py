"""An invented article that uses every kind of markup that the cleaner deals with."""

FIXTURE = """{{Short description|Windmill on an invented island}}
{{Infobox mill
| name = Gull Rock Mill
| built = {{circa|1450}}
}}
{{Odd banner}}
__NOTOC__
[[File:Mill.jpg|thumb|alt=A mill|The [[mill]] in [[1920]], seen from [https://wiki.example/x the sea].]]
'''Gull Rock Mill''' ({{IPAc-en|g|ʌ|l}}; {{lang-nl|Meeuwenrots}}; built {{circa|1450}}) is a
[[tower mill|''tower'' mill]] on [[Gull Rock]] ({{coord|50|12|N|4|50|W}}).<ref name=a>{{cite web
|title=Mills}}</ref> It stands {{convert|41|m|ft}} above the [[sea]]s.{{sfn|Ng|2001}}<!-- check this. -->
The cove (50°12'N 4°50'W) lies below it.<ref name=a/> Its keeper, Ann (pronounced ; born 1950), is Welsh.

== History ==
Prof. A. B. Okoye of the U.S. Army dated it to c. 1450, e.g. by its beams. Lt. Ng and Gen. Li met at
Mt. Hope on {{birth date|1901|2|3|df=y}}. {{As of|2019|3}}, it had earned {{US$|1500}} from
{{formatnum:7400120}} sacks.{{citation needed|date=May 2020}} Smith v. Jones settled who owned it . . . for
a time. "Who grinds here?" she asked. {{HMS|Otter|1782|6}}, a {{sclass|Swan|sloop}}, fired on it in its
{{ordinal|302}} year{{snd}}and missed.{{Odd mark}} It was called {{lang|de|''Mühle''}}, or
{{nihongo|Lake Mill|湖|Mizuumi}}, in {{harvtxt|Ng|Li|2001}}.
{{quote|text=The wind is free, but the miller is not.}}

=== Machinery ===
Its {{convert|12|ft|m|adj=on}} sails sweep {{convert|2500|km2|sqmi|sp=us}} a year at {{cvt|2|to|3|m/s}}.
The door is {{convert|5|ft|9|in|cm}} high and {{frac|2|1|4}} wide. It turns {{val|1.5|0.2|e=3|u=kg}} of
H<sub>2</sub>O at 9&nbsp;°C &amp; 10<sup>6</sup> Pa,<br />by {{Template:Nowrap|[[Gear|a {{small|small}}
gear]]}}. Its power is <math>P = v^3</math> in a gale. It has {{Odd Box|a=1}} inside. It weighs
{{convert|3|furlongs-ish}} or so. The word {{IPA|mɪl}} is old. Type <code>mill_on</code> to st&shy;art it.

{| class="wikitable"
|-
| A cell that reads like prose.
{|
| An inner cell does as well.
|}
|}
<gallery>
Sail.jpg|A sail is mended here.
</gallery>
* Two pairs of stones
* The third pair was sold in 1920.
; A term
: It is explained on this line.

Too short. Here {{nothing is closed.

Here <ref>nothing is closed either.

The bracket (is never closed.

== Sources ==
†'''Mill wheat''' {{IPAc-en|w|iː|t}} came from {{langx|la|mola}} at 6 a.m. Island Time,
says ''Ho! The Sails''.
Ann {{postnom|OBE}} ({{langx|el|Άννα}}, born 1950) sold 2<sup>n</sup> sacks, for <math>n</math> < 9.
It went {{convert|16|km|mi|order=flip}} in 1{{frac|1|2}} hours. That is told in {{cite book|title=Mills}} too.
* A list under this heading is left out.

== Teams ==
* Gull Rock Millers F.C.

== See also ==
* The other mill is not described here.
== Notes and references ==
{{reflist}}
=== Online ===
This subsection lists sources too.
== Today ==
<blockquote>The mill still grinds corn.</blockquote>
[[Category:Mills]][[fr:Moulin]]
"""
