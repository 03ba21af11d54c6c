"""What the open tables of places lack. A model wrote these, and no person has reviewed them."""

# For a country or a region, by its ISO code. The name after = is the one shown.
OTHER_NAMES = """
US US|USA|U.S.|U.S.A.|America|United States of America
US EEUU|EE.UU.|EUA|ABD|США|САЩ|ΗΠΑ|Америка|أمريكا|أميركا|米国
GB UK|U.K.|Britain|Great Britain|Großbritannien|Grande-Bretagne|Gran Bretagna|Британия|Британія|بريطانيا
RU РФ|Russian Federation|Российская Федерация
AE UAE|ОАЭ|الإمارات
SA السعودية|Saudi
NL Holland|Holanda|Olanda|Голландия
TR Turkey
CZ Czech Republic
CD DR Congo|DRC|RDC|Congo|Democratic Republic of the Congo|Democratic Republic of Congo|Zaire|Конго
CG Congo|Republic of the Congo|Republic of Congo
CN КНР|People's Republic of China
KR Korea|Корея|Corea|Corée
KP КНДР|DPRK
BY Белоруссия
MD Молдавия
KG Кыргызстан
CI Ivory Coast
SZ Swaziland
HK Hong Kong|Hongkong|Гонконг|Гонконґ|香港|هونغ كونغ|هونج كونج|Χονγκ Κονγκ
MO Macau|Macao
MM Myanmar|Burma
PS Palestine|Palestina|Палестина|فلسطين|West Bank|Gaza Strip|сектор Газа|الضفة الغربية|قطاع غزة
GB-ENG Англия|Англія|Inglaterra|Angleterre|Inghilterra|إنجلترا
GB-SCT Шотландия
UA-43 =Crimea|Крым|Крим|Krim|Crimée|Kırım
UA-14 ДНР|Донетчина|Донеччина
UA-09 ЛНР|Луганщина
CN-XZ =Tibet
CN-XJ =Xinjiang|Синьцзян
CN-GX =Guangxi
CN-NM =Inner Mongolia
IN-JK Kashmir
IN-OD Orissa
CD-NK =North Kivu
CD-SK =South Kivu
AU-NSW NSW
CA-NL Newfoundland
CA-BC B.C.
RU-MOS =Moscow region|Подмосковье
RU-LEN =Leningrad region|Ленобласть
RU-KDA Кубань
RU-BA Башкирия
RU-CE =Chechnya|Чечня
RU-SA =Yakutia|Якутия
RU-KEM Кузбасс
RU-PRI =Primorye|Приморье
RU-PER Прикамье
RU-SVE =Sverdlovsk region
RU-UD =Udmurtia|Удмуртия
RU-CU =Chuvashia|Чувашия
RU-KHM Югра|ХМАО
RU-YAN Ямал|ЯНАО
RU-KAM =Kamchatka|Камчатка
RU-SAK =Sakhalin|Сахалин
RU-ZAB Забайкалье
"""

# Regions that are no division, each with the division that it lies around.
AREAS = """
UA-14 Donbas|Donbass|Донбасс|Донбас
RU-NVS Siberia|Сибирь|Sibirien|Sibérie
RU-SVE Urals|Урал
SD-DN Darfur|دارفور
CD-HK Katanga
"""

# Names that stand for a city.
LANDMARKS = """
US Washington: White House|Pentagon|Capitol Hill|Белый дом|Білий дім|Casa Blanca|Maison Blanche|البيت الأبيض
US New York City: Wall Street|Times Square
RU Moscow: Kremlin|Кремль
GB London: Downing Street|Westminster|Buckingham Palace
FR Paris: Élysée
"""

# A town in each region that is not named after one. The region lies among the towns of that one's division.
REGION_TOWNS = """
CN AH Hefei|FJ Xiamen|GD Guangzhou|GS Lanzhou|GX Nanning|GZ Guiyang|HA Zhengzhou|HB Wuhan|HE Shijiazhuang
CN HI Haikou|HL Harbin|HN Changsha|JL Changchun|JS Nanjing|JX Nanchang|LN Shenyang|NM Hohhot|NX Yinchuan
CN QH Xining|SC Chengdu|SD Jinan|SN Xianyang|SX Taiyuan|XJ Urumqi|XZ Lhasa|YN Kunming|ZJ Hangzhou
IN AP Vijayawada|AR Itanagar|AS Guwahati|BR Patna|CG Raipur|GA Panaji|GJ Ahmedabad|HP Shimla|HR Faridabad
IN JH Ranchi|JK Srinagar|KA Bengaluru|KL Thiruvananthapuram|LA Leh|MH Mumbai|ML Shillong|MN Imphal|MP Bhopal
IN MZ Aizawl|NL Kohima|OD Bhubaneswar|PB Ludhiana|RJ Jaipur|SK Gangtok|TN Chennai|TR Agartala|TS Hyderabad
IN UK Dehradun|UP Lucknow|WB Kolkata
CA AB Calgary|BC Vancouver|MB Winnipeg|NB Moncton|NL Corner Brook|NS Halifax|NT Yellowknife|NU Iqaluit
CA ON Toronto|PE Charlottetown|QC Montreal|SK Regina|YT Whitehorse
AU ACT Canberra|NSW Sydney|NT Darwin|QLD Brisbane|SA Adelaide|TAS Hobart|VIC Melbourne|WA Perth
BR AC Rio Branco|AL Maceio|AM Manaus|AP Macapa|BA Salvador|CE Fortaleza|DF Brasilia|ES Vitoria|GO Goiania
BR MA Sao Luis|MG Belo Horizonte|MS Campo Grande|MT Cuiaba|PA Belem|PB Joao Pessoa|PE Recife|PI Teresina
BR PR Curitiba|RN Natal|RO Porto Velho|RR Boa Vista|RS Porto Alegre|SC Florianopolis|SE Aracaju|TO Palmas
DE BB Potsdam|BW Stuttgart|BY Munich|HE Wiesbaden|MV Rostock|NI Hannover|NW Dortmund|RP Mainz|SH Kiel
DE SL Saarbrucken|SN Dresden|ST Magdeburg|TH Erfurt
MX BCN Tijuana|BCS La Paz|CHP Tapachula|COA Saltillo|GRO Acapulco de Juarez|HID Pachuca de Soto
MX JAL Guadalajara
MX MIC Morelia|MOR Cuernavaca|NAY Tepic|NLE Monterrey|ROO Cancun|SIN Culiacan|SON Hermosillo|TAB Villahermosa
MX TAM Reynosa|YUC Merida
NG AB Aba|AD Yola|AK Uyo|AN Onitsha|BE Makurdi|BO Maiduguri|BY Yenagoa|CR Calabar|DE Warri|EB Abakaliki
NG ED Benin City|EK Ado-Ekiti|IM Owerri|JI Dutse|KE Birnin Kebbi|KO Lokoja|KW Ilorin|NA Lafia|NI Minna
NG OG Abeokuta|OS Osogbo|OY Ibadan|PL Jos|RI Port Harcourt|TA Jalingo|YO Damaturu|ZA Gusau
ID JW Semarang|KA Palangkaraya|SL Palu|SM Pekanbaru|AC Banda Aceh|BA Denpasar|BT Serang|JB Bandung|JI Surabaya
ID JT Semarang|KB Pontianak|KI Samarinda|KS Banjarmasin|LA Bandar Lampung|NB Mataram|NT Kupang|PA Jayapura
ID RI Pekanbaru|SA Manado|SB Padang|SN Makassar|SS Palembang|ST Palu|SU Medan|MA Ambon
ES AN Sevilla|AR Zaragoza|AS Oviedo|CB Santander|CL Valladolid|CM Albacete|CN Arrecife|CT Barcelona|EX Badajoz
ES GA Vigo|IB Palma|NC Pamplona|PV Bilbao
IT 21 Turin|25 Milan|32 Trento|34 Venice|36 Trieste|42 Genoa|45 Bologna|52 Florence|55 Perugia|57 Ancona
IT 62 Rome|65 Pescara|72 Naples|75 Bari|77 Potenza|78 Catanzaro|82 Palermo|88 Cagliari
FR 20R Ajaccio|ARA Lyon|BFC Dijon|BRE Rennes|GES Strasbourg|HDF Lille|IDF Paris|NAQ Bordeaux|NOR Rouen
FR OCC Toulouse|PAC Marseille|PDL Nantes
PK BA Quetta|KP Peshawar|PB Lahore|SD Karachi|JK Muzaffarabad
ZA EC East London|FS Bloemfontein|GP Johannesburg|KZN Durban|LP Polokwane|MP Mbombela|NC Kimberley
ZA NW Rustenburg|WC Cape Town
CD BC Matadi|EQ Mbandaka|HK Lubumbashi|HU Isiro|IT Bunia|KC Kananga|KL Kikwit|MA Kindu|NK Goma|SK Bukavu
CD TA Kalemie|TO Kisangani
RU AD Maykop|ALT Barnaul|AMU Blagoveshchensk|BA Ufa|BU Ulan-Ude|CE Grozny|CU Cheboksary|DA Makhachkala
RU IN Nazran|KAM Yelizovo|KB Nalchik|KK Abakan|KL Elista|KO Syktyvkar|KR Petrozavodsk|LEN Gatchina
RU ME Yoshkar-Ola|MO Saransk|MOS Podolsk|NIZ Nizhniy Novgorod|PRI Vladivostok|SA Yakutsk|SAK Korsakov
RU SE Vladikavkaz|SVE Yekaterinburg|TA Kazan|TY Kyzyl|UD Izhevsk|YAN Salekhard|ZAB Chita|KHM Surgut
GB ENG Birmingham|NIR Belfast|SCT Glasgow|WLS Cardiff
GB NFK Norwich|SFK Ipswich|KEN Maidstone|ESS Chelmsford|DEV Exeter|CON Truro|SRY Guildford|HAM Winchester
GB LAN Preston|CMA Carlisle|NYK York|SOM Taunton|DOR Dorchester|WIL Salisbury|NBL Morpeth|SHR Shrewsbury
GB ESX Lewes|WSX Chichester|HLD Inverness|FIF Glenrothes
UA 43 Simferopol|21 Uzhhorod|07 Lutsk
ET AM Bahir Dar|OR Jimma|SO Jijiga|TI Mekele
SD DN El Fasher|DS Nyala|DW Al-Junaynah|RS Port Sudan
MY 01 Johor Bahru|02 Alor Setar|03 Kota Bharu|06 Kuantan|07 George Town|08 Ipoh|10 Shah Alam|12 Kota Kinabalu
MY 13 Kuching
AR E Parana|H Resistencia|N Posadas|U Trelew
IR 01 Rasht|02 Sari|03 Tabriz|06 Ahvaz|07 Shiraz|11 Zahedan|12 Sanandaj|22 Bandar Abbas|27 Gorgan
JP 01 Sapporo|04 Sendai|14 Yokohama|23 Nagoya|28 Kobe|47 Naha
"""

# The adjectives that CLDR's names of currencies lack, or that are unlike their country's name.
DEMONYMS = """
en US American|GB British|GB Briton|GB English|GB Scottish|GB Welsh|NL Dutch|FR French|CH Swiss|DK Danish
en FI Finnish|IE Irish|PL Polish|ES Spanish|PS Palestinian|PH Filipino|CD Congolese|AE Emirati|SN Senegalese
en CM Cameroonian|CI Ivorian|NE Nigerien|ML Malian|EC Ecuadorian|TW Taiwanese|KR Korean|SA Saudi|GR Greek
en ES Catalan|RS Serb|HR Croat|TR Turk|SE Swede|CN Uighur|CN Tibetan|MM Burmese|AF Afghan|XK Kosovar
ru US американский|GB британский|GB английский|DE немецкий|FR французский|NL голландский|PS палестинский
ru RU россиянин|RU россияне|RU россиянка|UA украинец|UA украинцы|BY белорусы|US американцы|KZ казахстанцы
uk US американський|GB британський|GB англійський|DE німецький|FR французький|UA українці|RU росіяни
bg US американски|GB британски|DE немски|FR френски|RU руски
es US estadounidense|US norteamericano|GB británico|GB inglés|NL holandés|EC ecuatoriano|PS palestino
es ES catalán
pt US americano|GB britânico|GB inglês|NL holandês|PS palestino|BR carioca
fr US américain|GB britannique|GB anglais|NL néerlandais|SN sénégalais|CI ivoirien|CM camerounais|CA québécois
it US americano|US statunitense|GB britannico|GB inglese|DE tedesco|NL olandese
de US amerikanisch|GB britisch|GB englisch|FR französisch|DE bundesweit
nl US Amerikaans|GB Brits|FR Frans|BE Vlaams
ar US أمريكي|US أميركي|GB بريطاني|PS فلسطيني
tr US Amerikan|GB İngiliz
el US αμερικανικός|GB βρετανικός|GR ελληνικός|GR Έλληνες
"""
