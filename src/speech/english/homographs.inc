// Written by scripts/learn_homographs.py. The weights are learnt from the Wikipedia
// homograph data of Gorman, Mazovetskiy and Nikolaev (2018), under Apache-2.0.
R"table(
sense abstract a 'abstrakt a#bstr'akt
sense abuse v a#bj'u:s a#bj'u:z
sense abuses s a#bj'u:sI#z a#bj'u:zI#z
sense addict v 'adIkt a#d'Ikt
sense advocate v 'adv@k@t 'adv@k,eIt
sense affect v 'afEkt a#f'Ekt
sense affiliate v a#f'IlI2;@t a#f'IlI2;,eIt
sense aged p 'eIdZI#d 'eIdZd
sense aggregate a 'agrI2g@t 'agrI2g,eIt
sense alternate a 'O:lt3n@t/O:lt'3:n@t 'O:lt3n,eIt
sense analyses s a#n'al@s,i:z 'ana#l,aIzI#z
sense animate a 'anIm@t 'anIm,eIt
sense appropriate a a#pr'oUprI;@t a#pr'oUprI;,eIt
sense approximate a a#pr'0ksIm@t a#pr'0ksIm,eIt
sense articulate a A@t'IkjUl@t A@t'IkjUl,eIt
sense associate v a#s'oUsI2;@t a#s'oUsI2;,eIt
sense attribute v 'atrIbj,u:t a#tr'Ibju:t
sense august - 'O:g@st O:g'Vst
sense axes - 'aksI#z 'aksi:z
sense bass - b'eIs b'as
sense blessed p bl'EsI#d bl'Est
sense bologna c b@l'oUni b@l'oUnj@
sense bow v b'oU b'aU
sense buffet v b@f'eI/b'UfeI b'VfI2t
sense celtic - k'EltIk s'EltIk
sense close a kl'oUs kl'oUz
sense combine v k'0mbaIn k@mb'aIn
sense compact a k'0mpakt k@mp'akt
sense compound v k'0mpaUnd k@mp'aUnd
sense compress v k'0mprEs k@mpr'Es
sense conduct v k'0ndVkt k@nd'Vkt
sense confines s k'0nfaInz k@nf'aInz
sense conflict v k'0nflIkt k@nfl'Ikt
sense conglomerate v k@Ngl'0m3r@t k@Ngl'0m3r,eIt
sense conjugate a k'0ndZUg@t k'0ndZUg,eIt
sense conscript v k'0nskrIpt k@nskr'Ipt
sense console v k'0nsoUl k@ns'oUl
sense consort v k'0nsO@t k@ns'O@t
sense construct v k'0nstrVkt k@nstr'Vkt
sense consummate a k'0ns@m@t k'0ns@m,eIt
sense content v k'0ntEnt k@nt'Ent
sense contest v k'0ntEst k@nt'Est
sense contract v k'0ntrakt k@ntr'akt
sense contrast v k'0ntraast k@ntr'aast
sense converse v k'0nv3:s k@nv'3:s
sense convert v k'0nv3:t k@nv'3:t
sense convict v k'0nvIkt k@nv'Ikt
sense coordinate v koU'O@dI#n@t koU'O@dI#n,eIt
sense correlate v k'O2rI2l@t/k'0rI2l@t k'O2rI2l,eIt/k'0rI2l,eIt
sense decrease v d'i:kri:s dI#kr'i:s
sense defect v d'i:fEkt dI#f'Ekt
sense degenerate a dI#dZ'En3r@t dI#dZ'En3r,eIt
sense delegate v d'ElI2g@t d'ElI2g,eIt
sense deliberate a dI#l'Ib3r@t dI#l'Ib3r,eIt
sense desert v d'Ez3t dI#z'3:t
sense deviate v d'i:vI2;@t d'i:vI2;,eIt
sense diagnoses s d,aI@gn'oUsi:z d,aI@gn'oUzI#z
sense diffuse a dI#fj'u:s dI#fj'u:z
sense discard v d'IskA@d dI2sk'A@d
sense discharge v d'IstSA@dZ dI2stS'A@dZ
sense discount v d'IskaUnt dI2sk'aUnt
sense document v d'0kju:m@nt d'0kju:m,Ent
sense dove p d'Vv d'oUv
sense duplicate v d'u:plI#k@t/dj'u:plI2k@t d'u:plI#k,eIt/dj'u:plI2k,eIt
sense elaborate a I#l'ab3r-@t I#l'ab3r,eIt
sense entrance v 'Entr@ns Entr'aans
sense escort v 'EskO@t Esk'O@t
sense estimate v 'EstI#m@t 'EstI#m,eIt
sense excuse v Ekskj'u:s Ekskj'u:z
sense expatriate v Eksp'eItrI2;@t/Eksp'atrI2;@t Eksp'eItrI2;,eIt/Eksp'atrI2;,eIt
sense exploit v 'EksplOIt Ekspl'OIt
sense export v 'Ekspo@t Eksp'o@t
sense expose v ,EkspoUz'eI/Eksp'oUzeI Eksp'oUz
sense extract v 'Ekstrakt Ekstr'akt
sense fragment v fr'agm@nt fragm'Ent
sense frequent a fr'i:kw@nt fri:kw'Ent
sense graduate v gr'adZu:@t/gr'adju:@t gr'adZu:,eIt/gr'adju:,eIt
sense house v h'aUs h'aUz
sense impact v 'Impakt Imp'akt
sense implant v 'Implaant Impl'aant
sense implement v 'ImplIm@nt 'ImplIm,Ent
sense import v 'Impo@t Imp'o@t
sense incense v 'InsEns Ins'Ens
sense incline v 'INklaIn INkl'aIn
sense increase v 'INkri:s INkr'i:s
sense increment v 'INkrIm@nt 'INkrIm,Ent
sense initiate v In'ISI2;@t In'ISI2;,eIt
sense insert v 'Ins3:t Ins'3:t
sense instrument v 'Instr@m@nt 'Instr@m,Ent
sense insult v 'InsVlt Ins'Vlt
sense interchange v 'Int3tS,eIndZ ,Int3tS'eIndZ
sense intimate a 'IntI#m@t 'IntI#m,eIt
sense intrigue v 'Intri:g Intr'i:g
sense invalid - Inv'alId 'Inv@lId
sense invert v 'Inv3:t Inv'3:t
sense invite v 'InvaIt Inv'aIt
sense isolate v 'aIs@l@t 'aIs@l,eIt
sense jesus - dZ'i:z@s heIs'u:s
sense job c dZ'0b dZ'oUb
sense laminate v l'amI#n@t l'amI#n,eIt
sense lead v l'Ed l'i:d
sense learned p l'3:nI#d l'3:nd
sense live a l'aIv l'Iv
sense lives s l'aIvz l'Ivz
sense mate - m'eIt m'A:teI
sense minute - m'InIt maIn'u:t/maInj'u:t
sense misuse v mI2sj'u:s mI2sj'u:z
sense mobile c m'oUb@L/m'oUbaIl moUb'i:l
sense moderate a m'0d3r@t m'0d3r,eIt
sense moped p m'oUpEd m'oUpt
sense mouth v m'aUT m'aUD
sense nestle c n'Es@L n'Esli
sense object v '0bdZEkt @bdZ'Ekt
sense ornament v 'O@n@m@nt 'O@n@m,Ent
sense overthrow v 'oUv3Tr,oU ,oUv3Tr'oU
sense pasty - p'eIsti p'asti
sense perfect a p'3:fEkt p3f'Ekt
sense perfume v p'3:fju:m p3fj'u:m
sense permit v p'3:mIt p3m'It
sense pervert v p'3:v3:t p3v'3:t
sense pigment v p'Igm@nt pIgm'Ent
sense polish c p'0lIS p'oUlIS
sense postulate v p'0stSUl@t p'0stSUl,eIt
sense precipitate v prIs'IpI#t@t prIs'IpI#t,eIt
sense predicate v pr'EdI#k@t pr'EdI#k,eIt
sense present a pr'Ez@nt prI#z'Ent
sense produce v pr'oUdu:s/pr'0dju:s pr@d'u:s/pr@dj'u:s
sense progress v pr'0grEs/pr'oUgrEs pr@gr'Es
sense project v pr'0dZEkt pr@dZ'Ekt
sense protest v pr'oUtEst pr@t'Est
sense ravel c r'av@L rav'El
sense read p r'i:d r'Ed
sense reading c r'i:dIN r'EdIN
sense rebel v r'Eb@L rI#b'El
sense record v r'Ek3d/r'EkO@d rI#k'O@d
sense recount v r'i:kaUnt rI#k'aUnt
sense refund v r'i:fVnd rI#f'Vnd
sense refuse v r'Efju:s rI#fj'u:z
sense reject v r'i:dZEkt rI#dZ'Ekt
sense rerelease v r'i:rI#l,i:s r,i:rI#l'i:s
sense resume v r'Ez@m,eI/r'Ezju:m,eI rI#z'u:m/rI2zj'u:m
sense retard v r'i:tA@d rI#t'A@d
sense rodeo - r'oUdI2;,oU roUd'eIoU
sense row - r'oU r'aU
sense sake - s'eIk s'A:keI
sense separate a s'Ep@-r@t s'Ep3r,eIt
sense sow v s'aU s'oU
sense subject v s'VbdZEkt s@bdZ'Ekt
sense subordinate a sVb'o@dI#n@t sVb'o@dI#n,eIt
sense supplement v s'VplIm@nt s'VplIm,Ent
sense suspect v s'VspEkt s@sp'Ekt
sense syndicate v s'IndI#k@t s'IndI#k,eIt
sense tear v t'i@3 t'e@
sense transform v tr'ansfO@m transf'O@m
sense transplant v tr'ansplaant transpl'aant
sense transport v tr'anspo@t transp'o@t
sense upset v 'VpsEt Vps'Et
sense use v j'u:s j'u:z
sense uses s j'u:sI#z j'u:zI#z
sense wind v w'Ind w'aInd
sense winds s w'Indz w'aIndz
sense wound p w'u:nd w'aUnd
sense bows s b'oUz b'aUz
sense contracts s k'0ntrakts k@ntr'akts
sense converts s k'0nv3:ts k@nv'3:ts
sense deserts s d'Ez3ts dI#z'3:ts
sense estimates s 'EstI#m@ts 'EstI#m,eIts
sense excuses s Ekskj'u:sI#z Ekskj'u:zI#z
sense increases s 'INkri:sI#z INkr'i:sI#z
sense objects s '0bdZEkts @bdZ'Ekts
sense permits s p'3:mIts p3m'Its
sense presents s pr'Ez@nts prI#z'Ents
sense projects s pr'0dZEkts pr@dZ'Ekts
sense records s r'Ek3dz/r'EkO@dz rI#k'O@dz
sense suspects s s'VspEkts s@sp'Ekts
sense tears s t'i@3z t'e@z
class ARTICLE a an the every each another no any some whose
class OWNER my your his its our their thy
class HER her
class THIS this these those such both either neither
class THAT that
class WHO who which
class WH what how why where when whom whatever whether
class HE he she
class IT it
class WE i we they
class YOU you
class HIM him me us them himself herself myself itself ourselves themselves yourself yourselves
class THING something anything nothing everything someone anyone everyone nobody somebody everybody all
class TO to
class MODAL will would shall should can could may might must cannot can't won't wouldn't couldn't shouldn't mustn't shan't i'll you'll he'll she'll we'll they'll it'll please let let's pray lest
class DO do does did don't doesn't didn't
class HAVE have has had having haven't hasn't hadn't i've you've we've they've hast hath
class WOULD i'd you'd he'd she'd we'd they'd
class BE is are am be being been isn't aren't it's that's he's she's i'm you're we're they're there's
class WAS was were wasn't weren't
class SEEM seem seems seemed become becomes became remain remains remained feel feels felt get gets got keep keeps kept stay stays stayed
class HELP help helps helped make makes made see saw hear heard watch watched
class OF of
class PREPOSITION in on at by for from with without into onto upon about against between among through during within under towards toward across like than via per near
class PARTICLE up down out off away back over apart around round along aside together open shut aloud
class AND and or nor
class BUT but yet
class IF if as because although though while unless until till since after before whereas once
class NOT not never
class ADVERB also always often ever just still already even only sometimes seldom soon now then again first later rather therefore thus however indeed perhaps
class VERY very too so quite most more less least pretty
class ADJECTIVE new old good great big small large little long short high low young own other same last next major main full deep strong cold hot fresh free real several many much few early fine sharp heavy red black white
class PAST said took went came sat stood gave began wrote told thought knew found left put drew ran held spoke brought lay fell rose threw met sent bought yesterday ago
class NUMBER zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million billion
weights A L=BE -56 L=HELP 28 L=IT -15 L=MODAL 36 L=NAME 27 L=NUMBER 20
weights A L=PREPOSITION -50 L=TO 76 L=VERY -50 L=WAS -27 L=WE 57 LL=-+-s -30
weights A LL=-ed+TO -34 LL=-ing+TO 26 LL=-s+AND 35 LL=ADJECTIVE+- 17 LL=ADJECTIVE+TO -12 LL=AND+NUMBER 19
weights A LL=ARTICLE+-er 17 LL=NAME+, 15 LL=NAME+NAME 24 LL=NAME+NUMBER 25 LL=PREPOSITION+ARTICLE 25 LL=TO+- 35
weights A LL=TO+ARTICLE 20 LR=,+, 46 LR=,+. 20 LR=,+AND -31 LR=-+. 28 LR=-er+-ing 19
weights A LR=-s+, 14 LR=-s+. -61 LR=-s+PREPOSITION 19 LR=.+AND 28 LR=.+THING 15 LR=AND+ARTICLE 70
weights A LR=AND+PREPOSITION -29 LR=ARTICLE+. 71 LR=ARTICLE+OF 40 LR=HIM+PREPOSITION 35 LR=NAME+ARTICLE -10 LR=NAME+PREPOSITION -72
weights A LR=NAME+WHO 12 LR=NUMBER+-ly 37 LR=TO+-al 10 LR=TO+-ing -45 R=, 27 R=- -196
weights A R=-al -38 R=-ic -140 R=-ing -18 R=-ly 106 R=-s -158 R=-tion -65
weights A R=. 22 R=ARTICLE 126 R=IF 52 R=NAME -20 R=OF 27 R=OWNER 79
weights A R=THING 15 R=WHO 12 RR=-+- -11 RR=-+NAME -13 RR=-+PARTICLE 10 RR=-ing+, -15
weights A RR=-ing+TO 64 RR=-ly+PREPOSITION 44 RR=-s+TO -26 RR=.+. 47 RR=AND+MODAL 36 RR=AND+PAST -28
weights A RR=ARTICLE+HAVE -10 RR=OF+ARTICLE 32 RR=PARTICLE+ARTICLE 10 RR=PREPOSITION+- 35 RR=PREPOSITION+. -45 RR=PREPOSITION+ARTICLE 107
weights A RR=PREPOSITION+NAME -18 RR=THING+- 15 RR=TO+- 35 RR=TO+ARTICLE -56 RR=WHO+-s 12 any -153
weights A case=capital -36 case=lower -62 head=-s 47 head=BE -112 head=HELP 28 head=IT -25
weights A head=MODAL 77 head=NAME 30 head=NUMBER 20 head=PREPOSITION -50 head=SEEM -15 head=TO 81
weights A head=VERY -50 head=WAS -36 head=WE 60 heads=-+-s -89 heads=-+TO 11 heads=-ed+TO -34
weights A heads=-ing+TO 26 heads=-s+AND 35 heads=.+-s 24 heads=.+. 21 heads=ADJECTIVE+- 17 heads=ADJECTIVE+TO -12
weights A heads=ADVERB+-s -47 heads=AND+NUMBER 19 heads=ARTICLE+-er 17 heads=ARTICLE+-s 21 heads=NAME+, 15 heads=NAME+NAME 24
weights A heads=NAME+NUMBER 25 heads=PREPOSITION+ARTICLE 21 heads=TO+- 35 heads=TO+ARTICLE 20 l=NUMBER 20 l=come -13
weights A l=door 96 l=goes -11 l=it -15 l=longer 19 l=man 13 l=measure 19
weights A l=more -14 l=others 10 l=people 85 l=re 13 l=semiconductor 18 l=sf -10
weights A l=stryker 12 l=to 76 ll=. 27 ll=added -38 ll=and 58 ll=at 62
weights A ll=do 45 ll=due -28 ll=formulate 45 ll=freescale 18 ll=invent 20 ll=is -14
weights A ll=low -19 ll=many 27 ll=membranes 33 ll=misfold 17 ll=nintendo 29 ll=no 19
weights A ll=oligomers 14 ll=recognise 20 ll=relates -15 ll=site -11 ll=thailand 25 ll=to 90
weights A ll=with -18 past=0+, 16 past=0+. 60 past=0+BE -70 past=0+HIM 27 past=0+IT -25
weights A past=0+MODAL 30 past=0+NAME 27 past=0+VERY -28 past=1+, -73 past=1+. -43 past=1+AND -30
weights A past=1+WAS -36 r=, 27 r=. 22 r=alone 23 r=between 15 r=episodes 20
weights A r=everything 15 r=far 10 r=for -54 r=from -13 r=in 51 r=leading 19
weights A r=merger 18 r=music -38 r=nouns -18 r=of 27 r=proper -38 r=punishment 45
weights A r=than 13 r=there 25 r=today -11 r=unique 29 r=which 12 r=x 19
weights A verb=-ed+ARTICLE -27 verb=.+, -12 verb=.+-s 105 verb=.+NAME 84 verb=.+VERY -17 verb=BE+AND -18
weights A verb=BE+BE -112 verb=MODAL+MODAL 77 verb=TO+AND 93 verb=TO+ARTICLE 11 verb=TO+TO 81 verb=WAS+WAS -36
weights C L=- -15 L=. 15 L=AND 14 L=NAME -33 L=OF 41 LL=NAME+, 40
weights C LL=NAME+AND 28 LL=NAME+OF 15 LR=.+OWNER -48 LR=NAME+-s -33 LR=OF+. 47 LR=PREPOSITION+PREPOSITION 44
weights C R=, 29 R=. 11 R=BE -13 R=OWNER -58 R=PREPOSITION 16 RR=-s+ARTICLE -10
weights C RR=-s+OF 18 RR=.+. 10 RR=OWNER+-s -49 RR=PREPOSITION+-s 17 RR=PREPOSITION+NUMBER 31 case=capital 394
weights C case=first 15 case=lower -473 head=- -15 head=. 15 head=AND 14 head=NAME -33
weights C head=OF 41 heads=NAME+, 40 heads=NAME+AND 28 heads=NAME+OF 15 l=. 15 l=and 17
weights C l=buildings 17 l=impossible -12 l=into -15 l=of 41 ll=. -42 ll=an -15
weights C ll=baldwin 13 ll=crossed -15 ll=decommissioned 27 ll=livingston 10 ll=stone 63 past=0+NAME -28
weights C past=1+, 35 past=1+. 63 past=1+AND 14 r=, 29 r=. 11 r=counties 13
weights C r=done -11 r=in 12 r=is -13 r=reflects -12 r=your -48 verb=.+, 11
weights C verb=.+- -20 verb=.+. 15 verb=.+NAME -25 verb=PAST+AND 14
weights N L=- -43 L=-al -33 L=-er -41 L=-ic -22 L=-ly 86 L=-ss -51
weights N L=-tion -93 L=ADVERB 66 L=ARTICLE -29 L=BE 76 L=HE 46 L=IF -52
weights N L=MODAL 34 L=NAME -43 L=NOT 21 L=NUMBER -47 L=OF -14 L=PARTICLE -30
weights N L=TO 83 L=VERY -16 L=WAS 69 L=WE 27 L=WHO 23 L=YOU 85
weights N LL=,+- 95 LL=,+-s -11 LL=,+WHO 60 LL=-+- -38 LL=-+-ly 17 LL=-+-s 27
weights N LL=-+. 13 LL=-+NAME -10 LL=-+OF -14 LL=-+THIS -20 LL=-al+AND -53 LL=-ed+ARTICLE 49
weights N LL=-ed+PREPOSITION -16 LL=-er+AND -25 LL=-er+NAME -13 LL=-ic+- -27 LL=-s+ADVERB 11 LL=-s+THAT 69
weights N LL=-ss+- -24 LL=-tion+PREPOSITION 10 LL=-tion+TO -51 LL=.+-ed -11 LL=.+BE 14 LL=.+NAME -16
weights N LL=.+OWNER 19 LL=ADJECTIVE+-s -21 LL=ADVERB+ARTICLE 35 LL=ADVERB+PREPOSITION 47 LL=AND+ARTICLE -51 LL=AND+NAME 55
weights N LL=AND+WAS 52 LL=ARTICLE+- -28 LL=ARTICLE+-er -44 LL=ARTICLE+MODAL -13 LL=ARTICLE+NAME -31 LL=BE+ARTICLE 18
weights N LL=DO+NOT 14 LL=HAVE+BE 18 LL=HAVE+NAME 85 LL=HAVE+TO -32 LL=HELP+- -24 LL=HELP+NAME 134
weights N LL=IF+ARTICLE 33 LL=MODAL+- 17 LL=NAME+- 19 LL=NAME+-s -30 LL=NAME+PREPOSITION 28 LL=NAME+TO 33
weights N LL=NAME+WAS 30 LL=NUMBER+- -37 LL=NUMBER+-s -38 LL=OF+HER 15 LL=OWNER+-s 88 LL=PARTICLE+-'s -36
weights N LL=PARTICLE+AND 30 LL=PREPOSITION+AND 38 LL=THAT+NAME 31 LL=THIS+-s 27 LL=THIS+IF 21 LL=TO+BE 25
weights N LL=TO+THIS 11 LL=VERY+- 10 LL=VERY+-ly 45 LL=WAS+- -19 LL=WE+PAST -18 LL=WH+-s 24
weights N LR=,+-er 12 LR=,+-s -42 LR=,+NAME 22 LR=-'s+. -17 LR=-'s+OF 13 LR=-+. -26
weights N LR=-+NAME -40 LR=-+OF 44 LR=-+PAST -88 LR=-+PREPOSITION -14 LR=-+THAT -27 LR=-+THIS 31
weights N LR=-+TO 27 LR=-al+PREPOSITION -11 LR=-ed+- 26 LR=-ed+-ing -14 LR=-ed+-s 13 LR=-ing+THIS 28
weights N LR=-s+-s -25 LR=-s+IF -30 LR=.+-s -34 LR=.+ARTICLE 51 LR=.+IT 18 LR=.+NAME -75
weights N LR=.+OWNER 55 LR=.+PREPOSITION 45 LR=ADJECTIVE+- -16 LR=ADJECTIVE+. 113 LR=ADJECTIVE+AND -17 LR=ADVERB+. 18
weights N LR=AND+- 50 LR=AND+-ed -24 LR=AND+-er -73 LR=AND+-tion 40 LR=AND+. -59 LR=AND+IF 10
weights N LR=AND+OF -46 LR=AND+PREPOSITION 73 LR=AND+TO -28 LR=ARTICLE+, 11 LR=ARTICLE+- -32 LR=ARTICLE+-s 16
weights N LR=ARTICLE+. -72 LR=ARTICLE+AND -41 LR=ARTICLE+ARTICLE -46 LR=ARTICLE+BE 76 LR=ARTICLE+OF 60 LR=ARTICLE+PREPOSITION -50
weights N LR=BE+. 166 LR=BE+PREPOSITION 25 LR=HER+MODAL 23 LR=IF+. -11 LR=NAME+. -129 LR=NAME+AND -27
weights N LR=NAME+THAT 12 LR=NAME+WAS -12 LR=OF+NAME 74 LR=OWNER+, 14 LR=OWNER+- -26 LR=PAST+PREPOSITION -18
weights N LR=PREPOSITION+-'s 12 LR=PREPOSITION+. -64 LR=PREPOSITION+NAME 120 LR=PREPOSITION+YOU 20 LR=THAT+NAME 15 LR=THAT+TO -10
weights N LR=THIS+-er 13 LR=THIS+-s -18 LR=THIS+AND 42 LR=TO+- 41 LR=TO+-ing 62 LR=TO+-s 50
weights N LR=TO+AND 29 LR=TO+ARTICLE -23 LR=TO+BE -16 LR=TO+HIM -60 LR=TO+NAME 16 LR=TO+OF -104
weights N LR=TO+PARTICLE -47 LR=TO+PAST -11 LR=TO+PREPOSITION 29 LR=WAS+PREPOSITION 112 LR=WAS+TO 37 R=, -37
weights N R=-'s 186 R=-al 57 R=-ic 76 R=-ing -47 R=-ive 12 R=-ous 14
weights N R=-s -36 R=. -20 R=ADJECTIVE 47 R=AND -12 R=ARTICLE 69 R=BE -80
weights N R=HAVE -67 R=HIM 177 R=IF -18 R=IT 42 R=OF -46 R=OWNER 93
weights N R=PARTICLE 87 R=PAST -152 R=PREPOSITION -67 R=SEEM -53 R=THIS 104 R=VERY 24
weights N R=WAS -53 R=WH -12 R=WHO -37 R=YOU 45 RR=,+- 50 RR=,+-ing 29
weights N RR=,+-ly -11 RR=,+BUT -61 RR=,+HE 24 RR=,+NAME -46 RR=,+NUMBER 16 RR=,+THIS -54
weights N RR=-'s+PREPOSITION 12 RR=-+- 76 RR=-+-al 59 RR=-+-ed -10 RR=-+-s 14 RR=-+. -175
weights N RR=-+AND 71 RR=-+BE -64 RR=-+HAVE -43 RR=-+WAS -26 RR=-al+- 56 RR=-ed+- 19
weights N RR=-ed+-s 48 RR=-ed+PREPOSITION -56 RR=-er+-s -113 RR=-er+AND 14 RR=-er+THAT -14 RR=-er+TO 41
weights N RR=-ic+-s 44 RR=-ic+AND 42 RR=-ing+, -31 RR=-ing+PAST -11 RR=-ing+PREPOSITION 39 RR=-ive+- 60
weights N RR=-s+, 22 RR=-s+- -10 RR=-s+-ing -21 RR=-s+. -11 RR=-s+AND 21 RR=-s+ARTICLE -19
weights N RR=-s+BE -30 RR=-s+IF 34 RR=-s+MODAL -22 RR=-s+NAME -43 RR=-s+PREPOSITION 51 RR=-s+TO 122
weights N RR=ADJECTIVE+-s 21 RR=ADVERB+. 21 RR=ADVERB+VERY 13 RR=AND+-ive -12 RR=AND+-s -31 RR=AND+-ss 84
weights N RR=AND+ARTICLE 46 RR=AND+PAST -17 RR=ARTICLE+- 22 RR=ARTICLE+. -25 RR=BE+ARTICLE -50 RR=HIM+. 34
weights N RR=HIM+IF -62 RR=HIM+PARTICLE 14 RR=HIM+PREPOSITION 20 RR=IT+PARTICLE 11 RR=IT+TO 15 RR=MODAL+- -37
weights N RR=MODAL+BE -12 RR=MODAL+NOT 23 RR=NAME+- -21 RR=NAME+-ing 17 RR=NAME+-s -23 RR=NAME+BE -63
weights N RR=NAME+IF 82 RR=NAME+NAME -30 RR=NAME+PAST -14 RR=NUMBER+- 27 RR=OF+- -10 RR=OF+THIS 22
weights N RR=OWNER+- 11 RR=PAST+NAME -11 RR=PAST+PREPOSITION -21 RR=PREPOSITION+. 74 RR=PREPOSITION+NAME -38 RR=THAT+PREPOSITION 15
weights N RR=THIS+-s 11 RR=TO+-ss 26 RR=TO+ADJECTIVE -38 RR=TO+NAME 11 RR=WAS+-al 21 RR=WAS+HELP -94
weights N RR=WAS+OWNER 95 RR=YOU+PARTICLE 21 any -35 case=capital -19 head=-al -33 head=-er -28
weights N head=-ic -22 head=-s 141 head=-ss -51 head=-tion -56 head=AND 18 head=ARTICLE -69
weights N head=DO 62 head=HE 46 head=MODAL 83 head=NUMBER -46 head=OF -16 head=PARTICLE -30
weights N head=TO 97 head=WE 79 head=WHO 23 head=YOU 85 heads=,+- 16 heads=,+AND -49
weights N heads=,+WHO 60 heads=-+-s 49 heads=-+. 13 heads=-+NAME -10 heads=-+OF -14 heads=-+THIS -20
weights N heads=-ed+ARTICLE 43 heads=-ed+PREPOSITION -51 heads=-ed+TO 11 heads=-er+AND -33 heads=-er+NAME -13 heads=-ic+- -27
weights N heads=-ly+AND 58 heads=-s+BE -13 heads=-s+THAT 70 heads=-ss+- -24 heads=-tion+PREPOSITION 10 heads=-tion+TO -51
weights N heads=.+-ed -11 heads=.+BE 14 heads=.+NAME -16 heads=.+OWNER 13 heads=.+WE 35 heads=ADJECTIVE+-s -19
weights N heads=ADVERB+ARTICLE 35 heads=ADVERB+PREPOSITION 47 heads=AND+ARTICLE -51 heads=AND+NAME 55 heads=AND+WAS 52 heads=ARTICLE+- -52
weights N heads=ARTICLE+-er -31 heads=ARTICLE+MODAL -13 heads=ARTICLE+NAME -11 heads=HAVE+BE 91 heads=HAVE+NAME 85 heads=HAVE+TO -32
weights N heads=HELP+- -24 heads=HELP+NAME 134 heads=MODAL+- 17 heads=NAME+- 19 heads=NAME+-s -20 heads=NAME+DO 22
weights N heads=NAME+PREPOSITION 28 heads=NUMBER+- -37 heads=NUMBER+-s -38 heads=OF+ARTICLE -13 heads=OF+HER 15 heads=OWNER+- 47
weights N heads=OWNER+-s 88 heads=PARTICLE+-'s -36 heads=PARTICLE+AND 30 heads=PREPOSITION+AND 38 heads=THAT+NAME 31 heads=THAT+VERY 45
weights N heads=THIS+-s 66 heads=THIS+IF 21 heads=TO+THIS 11 heads=VERY+- 10 heads=WAS+- -19 heads=WE+PAST -18
weights N heads=WH+-s 24 l=NUMBER -47 l=a -67 l=acl 19 l=also 12 l=american -17
weights N l=an -53 l=and 47 l=as -10 l=at 38 l=been 18 l=bernard 59
weights N l=best 17 l=bit 45 l=by -18 l=choi 10 l=closely 12 l=co 15
weights N l=density 12 l=disorderly -36 l=each 99 l=either 97 l=executive 25 l=first -34
weights N l=found -21 l=fourier -34 l=futures -28 l=goods -35 l=graceful 59 l=group 19
weights N l=he 18 l=helm 14 l=helped 98 l=his -53 l=immediate 15 l=includes -23
weights N l=institutes 31 l=is -37 l=isil 17 l=league -25 l=lek 27 l=like -23
weights N l=low 24 l=manufactures -35 l=many 80 l=mass -34 l=men 45 l=metals 11
weights N l=military -19 l=minority 12 l=model 14 l=museum 32 l=my 34 l=not 10
weights N l=of -14 l=organised -11 l=pencil -43 l=people 45 l=pink -18 l=point 20
weights N l=polite 56 l=port 10 l=produces -28 l=queens -11 l=ravenel 13 l=re 18
weights N l=red -155 l=regard 16 l=requests -27 l=reunciates 12 l=rights -21 l=rupe's 24
weights N l=schirmer -19 l=seals 29 l=self 23 l=ship's 39 l=silk -35 l=slight 13
weights N l=solid -22 l=some 153 l=stations 10 l=stiff 24 l=supply -24 l=technology 22
weights N l=than 15 l=then 87 l=this -88 l=to 83 l=tonnes -24 l=using -17
weights N l=verb 57 l=violin -81 l=vishnu's -37 l=was 44 l=wins -31 l=you 85
weights N ll=, -15 ll=. -43 ll=a -143 ll=admired 59 ll=always 18 ll=approve 10
weights N ll=assembly -11 ll=audience 28 ll=aust -31 ll=begins 32 ll=bend -40 ll=bent -16
weights N ll=birdstone 22 ll=bloodless -16 ll=clip 20 ll=commitment -56 ll=conditions -11 ll=contribute -19
weights N ll=dealers 17 ll=digital 52 ll=does 19 ll=down 33 ll=drew -55 ll=due -57
weights N ll=enameling 12 ll=expand 60 ll=facilitate 15 ll=fay 14 ll=function 19 ll=garrison -42
weights N ll=gazette -25 ll=gemeinhardt 82 ll=goes -15 ll=group -38 ll=h 31 ll=has 107
weights N ll=hawkweeds 33 ll=hockey -17 ll=if 27 ll=in 44 ll=indonesians 12 ll=introduced 40
weights N ll=its -27 ll=jews 11 ll=kloppenburg -27 ll=leads -13 ll=man -19 ll=mended 20
weights N ll=milk -21 ll=mistakenly 14 ll=most 59 ll=nederrijn 27 ll=now 53 ll=offers -60
weights N ll=on -48 ll=operation -19 ll=outstanding -14 ll=ovaries 12 ll=overpacked -12 ll=part 11
weights N ll=plow 11 ll=prior -16 ll=promoted -13 ll=put -52 ll=qualifier 29 ll=rather 20
weights N ll=refer -10 ll=resorted -34 ll=response -35 ll=returned 66 ll=rights 15 ll=sal -31
weights N ll=sedges -11 ll=siege -56 ll=strings -13 ll=strung -14 ll=subjected -25 ll=support -28
weights N ll=surrender 48 ll=swather -22 ll=take 66 ll=the -69 ll=these 28 ll=they 17
weights N ll=though 23 ll=tiles 39 ll=tin -36 ll=took 121 ll=vehicle -12 ll=was -57
weights N ll=watch 10 ll=were -34 ll=wet -13 ll=will 76 ll=wiping -13 past=0+-'s -66
weights N past=0+-al -83 past=0+-er -70 past=0+-ive -19 past=0+-s 54 past=0+MODAL 19 past=0+OF -30
weights N past=0+OWNER -45 past=0+THIS 13 past=0+VERY 39 past=0+WE 20 past=0+YOU 37 past=1+-tion -12
weights N past=1+ADJECTIVE -51 past=1+DO 13 past=1+HELP 17 past=1+IF -11 past=1+NAME -34 past=1+NUMBER -37
weights N past=1+PARTICLE -30 past=1+THAT 31 past=1+THIS -25 past=1+TO 44 r=, -37 r=. -20
weights N r=across -16 r=actress 32 r=all 31 r=and -60 r=anne -11 r=are -39
weights N r=as -19 r=because -39 r=broke -50 r=coins 12 r=collection -12 r=companies -11
weights N r=conferences 31 r=could 18 r=da 28 r=data 34 r=down 66 r=drop -15
weights N r=eltham 15 r=etc -13 r=events 75 r=every -32 r=experiments -25 r=facts 15
weights N r=farm -39 r=feature 40 r=foreign 23 r=formulation -13 r=free -11 r=gas -120
weights N r=gender 18 r=glandular 14 r=harvester -22 r=has -18 r=held -15 r=himself -62
weights N r=in -108 r=into 57 r=it 42 r=jobu -15 r=lift 14 r=logic -63
weights N r=me 114 r=morales 29 r=munitions -12 r=nature 12 r=new 31 r=no -24
weights N r=of -46 r=once 37 r=only -20 r=others 15 r=over -52 r=paint -16
weights N r=pellets -12 r=picture 13 r=pipe -48 r=player -14 r=points -63 r=power -34
weights N r=practices 29 r=professor -37 r=progestogens 12 r=requests -36 r=research 29 r=resist 83
weights N r=roles 39 r=sat -18 r=similar 90 r=singer 11 r=single 48 r=smarty 22
weights N r=sugar -115 r=surface 97 r=surveys 10 r=sustainability -19 r=system -22 r=tends -21
weights N r=tests -20 r=the 85 r=them 73 r=this 96 r=thistles 16 r=thruster 20
weights N r=ties -13 r=timber 13 r=upwards -22 r=vocalist 54 r=vocals 22 r=was -35
weights N r=well 24 r=when -43 r=window -67 r=with 61 r=wow 17 r=wow's 12
weights N r=you 45 verb=-ed+- 35 verb=-ed+-er 14 verb=-ed+ADJECTIVE -61 verb=-ed+AND -91 verb=-ed+ARTICLE 25
weights N verb=-ed+OF 25 verb=.+, -43 verb=.+- -16 verb=.+-al -86 verb=.+-er -33 verb=.+-s 46
weights N verb=.+ADJECTIVE 13 verb=.+ARTICLE -20 verb=.+HER -73 verb=.+IF 40 verb=.+OWNER 79 verb=.+THIS -52
weights N verb=.+YOU 34 verb=BE+- -44 verb=BE+AND -95 verb=BE+NAME -48 verb=BE+OF -20 verb=DO+AND 93
weights N verb=DO+DO 62 verb=HAVE+- -50 verb=HAVE+ARTICLE 16 verb=MODAL+AND 73 verb=MODAL+MODAL 83 verb=MODAL+NAME 56
weights N verb=PAST+- 35 verb=PAST+-al 26 verb=PAST+ADJECTIVE 44 verb=PAST+ARTICLE -15 verb=PAST+OWNER -47 verb=TO+, 126
weights N verb=TO+-al -15 verb=TO+AND 113 verb=TO+NAME -13 verb=TO+NUMBER 27 verb=TO+TO 97 verb=WAS+- -18
weights N verb=WAS+-s -11 verb=WAS+HER 13 verb=WAS+IF -11
weights P L=, 53 L=- -21 L=-al -37 L=-ing -33 L=-ly 150 L=-tion -15
weights P L=ADVERB 132 L=ARTICLE -161 L=BE 61 L=HAVE 29 L=HE 96 L=HELP -13
weights P L=HER -21 L=IF -32 L=IT 22 L=OWNER -73 L=PREPOSITION -107 L=THING 52
weights P L=TO -71 L=WE 51 LL=,+-ly -10 LL=,+AND 61 LL=-+, -14 LL=-+-tion -15
weights P LL=-s+, 37 LL=-s+- -40 LL=-s+NOT 22 LL=.+HE 33 LL=.+HER -20 LL=.+WE 19
weights P LL=.+YOU 20 LL=ARTICLE+- 51 LL=ARTICLE+ADJECTIVE -17 LL=ARTICLE+NAME -13 LL=ARTICLE+VERY -23 LL=BE+VERY 14
weights P LL=DO+HE -38 LL=DO+NOT -21 LL=HAVE+-er -41 LL=HAVE+YOU 45 LL=HE+WAS -39 LL=IF+WE 46
weights P LL=MODAL+BE 29 LL=MODAL+HIM -27 LL=NAME+, 22 LL=NAME+- -80 LL=NAME+HELP -13 LL=NUMBER+- -27
weights P LL=WH+WE -51 LR=,+. 88 LR=,+AND 23 LR=,+NAME -24 LR=-+-s -41 LR=-+AND -29
weights P LR=-+ARTICLE 18 LR=-+PARTICLE 100 LR=-+THING 30 LR=-+VERY -30 LR=-+WAS -22 LR=-ly+, 38
weights P LR=-ly+. 40 LR=-ly+THIS -11 LR=-s+PREPOSITION 57 LR=-tion+PREPOSITION -15 LR=.+IT -18 LR=ADVERB+ARTICLE 51
weights P LR=ADVERB+IF -37 LR=AND+ADVERB 16 LR=BE+ADVERB -97 LR=HELP+. -13 LR=HER+-er -20 LR=HIM+IT -27
weights P LR=NAME+PREPOSITION 12 LR=NOT+ARTICLE 42 LR=VERY+-s -23 LR=WAS+PREPOSITION -19 LR=WE+- 11 LR=WE+-ly -72
weights P LR=WE+ARTICLE -28 LR=WE+OWNER 80 LR=WE+TO -44 LR=YOU+IT 21 R=-er -74 R=-ly -30
weights P R=-s -33 R=. -33 R=ADVERB -42 R=ARTICLE 13 R=BE -87 R=IT 112
weights P R=NAME -60 R=NUMBER 52 R=OWNER 113 R=PARTICLE 234 R=PREPOSITION 170 R=THAT 16
weights P R=THING 31 R=THIS -35 R=VERY -30 R=WAS -34 RR=,+- -20 RR=,+-ly 16
weights P RR=-+-er 130 RR=-+. -74 RR=-+AND -60 RR=-+OF -52 RR=-+THAT 11 RR=-ed+PREPOSITION -14
weights P RR=-er+- -50 RR=-ly+, -72 RR=-s+AND 12 RR=.+ADVERB -13 RR=ADVERB+. -26 RR=AND+- -104
weights P RR=AND+NAME 14 RR=ARTICLE+- 27 RR=ARTICLE+-er -22 RR=ARTICLE+-s 67 RR=ARTICLE+ADJECTIVE -22 RR=IF+- -37
weights P RR=IT+. -59 RR=NAME+- -10 RR=NAME+. -51 RR=PARTICLE+. 23 RR=PREPOSITION+- -24 RR=PREPOSITION+ARTICLE 97
weights P RR=PREPOSITION+NAME 25 RR=THIS+-s -11 RR=TO+ARTICLE -40 RR=VERY+ADVERB -30 any -137 case=capital -186
weights P case=lower 48 head=-al -37 head=-ing -33 head=-s 93 head=-tion -15 head=. -56
weights P head=ARTICLE -87 head=BE 80 head=DO -21 head=HAVE 131 head=HE 168 head=HELP -13
weights P head=HER -21 head=IF -32 head=IT 56 head=MODAL -104 head=NAME 41 head=OWNER -73
weights P head=PREPOSITION -15 head=THING 52 head=TO -71 head=WAS 51 head=WE 67 head=WHO 18
weights P heads=,+AND 61 heads=-+, -14 heads=-+-s 39 heads=-+-tion -15 heads=-+NAME 24 heads=-+WAS 68
weights P heads=-s+- -40 heads=.+- 27 heads=.+. -56 heads=.+HE 49 heads=.+HER -20 heads=.+IT 42
weights P heads=.+YOU 20 heads=ADJECTIVE+- -65 heads=ARTICLE+- 114 heads=ARTICLE+ADJECTIVE -17 heads=ARTICLE+VERY -23 heads=BE+VERY 14
weights P heads=DO+HE -38 heads=HAVE+-er -41 heads=HAVE+HE 12 heads=HAVE+YOU 45 heads=HE+WAS -39 heads=IF+WE 46
weights P heads=MODAL+HIM -27 heads=NAME+, 23 heads=NAME+- -80 heads=NAME+HELP -13 heads=NAME+NAME 14 heads=NUMBER+- -27
weights P l=, 53 l=actually -11 l=adaptation -15 l=also 51 l=always -44 l=as -32
weights P l=be 44 l=better -41 l=custom 21 l=diggs 29 l=especially -10 l=gunshot -64
weights P l=had 20 l=he 27 l=her -21 l=his -71 l=i 97 l=it 22
weights P l=makes -13 l=me -27 l=most -23 l=much 60 l=people -35 l=quickly 17
weights P l=so 12 l=the -80 l=thread 11 l=to -71 l=well 38 ll=. 55
weights P ll=a -83 ll=an -45 ll=audiobook -15 ll=belief -13 ll=did -116 ll=disk -26
weights P ll=had -42 ll=have 56 ll=he 33 ll=her 66 ll=husband 13 ll=its -22
weights P ll=jesus -12 ll=let -27 ll=of 29 ll=parents 22 ll=people -11 ll=shelton 29
weights P ll=sub 16 ll=surrender 14 ll=there -43 ll=turns 37 ll=was 116 ll=we 28
weights P ll=when -24 ll=written 85 past=0+- 61 past=0+-s 30 past=0+-tion -15 past=0+ARTICLE -52
weights P past=0+BE 71 past=0+DO -10 past=0+HAVE 40 past=0+HE 18 past=0+HELP -13 past=0+HER -21
weights P past=0+HIM -27 past=0+MODAL -87 past=0+NAME 96 past=0+OWNER -19 past=0+PREPOSITION -90 past=0+THING 25
weights P past=0+TO -24 past=0+YOU -127 past=1+, 39 past=1+- -26 past=1+-al -33 past=1+AND 90
weights P past=1+HE 68 past=1+IF -16 past=1+IT 22 past=1+WAS 51 past=1+WE 126 past=1+WHO 18
weights P past=1+YOU 63 r=. -33 r=NUMBER 52 r=again 16 r=base -10 r=epo 13
weights P r=every -98 r=father -20 r=for 48 r=in -61 r=is -53 r=it 112
weights P r=less -30 r=monarchs -23 r=my 20 r=only -97 r=single 21 r=society 73
weights P r=somewhere 11 r=such -11 r=that 16 r=the 79 r=up 57 r=was -34
weights P r=with 52 r=woman -49 verb=-ed+-al -26 verb=-ed+-s 50 verb=-ed+AND 114 verb=-ed+IF -16
weights P verb=.+, 41 verb=.+- 119 verb=.+-ing -54 verb=.+. -56 verb=.+ARTICLE -14 verb=.+HE 103
weights P verb=.+HER -21 verb=.+IT 42 verb=.+NAME 129 verb=.+OWNER -50 verb=.+PREPOSITION -90 verb=.+WE 35
weights P verb=.+WHO 18 verb=BE+-tion -15 verb=BE+AND 53 verb=BE+BE 80 verb=BE+HELP -13 verb=BE+VERY 14
weights P verb=DO+DO -21 verb=DO+HE -38 verb=HAVE+- -37 verb=HAVE+-er -64 verb=HAVE+ADJECTIVE 47 verb=HAVE+HAVE 131
weights P verb=HAVE+HE 15 verb=HAVE+YOU 45 verb=MODAL+AND -96 verb=MODAL+HIM -27 verb=MODAL+MODAL -104 verb=TO+-er 16
weights P verb=TO+AND -121 verb=TO+TO -71 verb=WAS+AND 13 verb=WAS+VERY -23 verb=WAS+WAS 51
weights S L=, 20 L=-ly 47 L=-s -86 L=-tion 51 L=ADJECTIVE -24 L=ADVERB 15
weights S L=ARTICLE -18 L=HE 27 L=IT 79 L=OWNER -26 L=THAT 12 L=THING 20
weights S L=TO -65 L=WHO 43 LL=-+TO -14 LL=-ly+NUMBER 34 LL=.+-al 25 LL=.+IT 16
weights S LL=.+THING 42 LL=AND+NAME -29 LL=ARTICLE+- 32 LL=ARTICLE+-er 23 LL=IF+- 12 LL=NAME+. 24
weights S LL=PREPOSITION+ADJECTIVE 42 LL=WH+NAME 12 LR=-+- -39 LR=-+-al 14 LR=-+. -87 LR=-+AND -22
weights S LR=-+NAME 27 LR=-+PARTICLE 25 LR=.+. 24 LR=ADJECTIVE+. -19 LR=NAME+. 12 LR=TO+ARTICLE -13
weights S R=, -24 R=-al 14 R=-ed -19 R=-s 37 R=. -61 R=ADJECTIVE 13
weights S R=HER 46 R=HIM 50 R=IF -11 R=NAME 189 R=OF -129 R=OWNER 29
weights S R=WAS -10 RR=,+WE 28 RR=-+. 140 RR=-+TO 42 RR=-al+-tion 14 RR=-s+AND 16
weights S RR=.+. -61 RR=AND+-s 90 RR=NAME+PREPOSITION 35 RR=NAME+TO 10 RR=PREPOSITION+NAME 37 case=lower 90
weights S head=, 20 head=-s -86 head=-tion 51 head=ADJECTIVE -40 head=HE 32 head=IT 79
weights S head=OWNER -45 head=THAT 23 head=THING 20 head=TO -65 head=WHO 49 heads=-+TO -14
weights S heads=-ly+NUMBER 34 heads=.+-al 25 heads=.+IT 16 heads=.+THING 42 heads=AND+NAME -29 heads=ARTICLE+- 32
weights S heads=ARTICLE+-er 23 heads=IF+- 12 heads=NAME+. 24 heads=PREPOSITION+ADJECTIVE 25 heads=WH+NAME 12 l=, 20
weights S l=alice 12 l=audrey 11 l=bureau 15 l=dance -30 l=false -21 l=it 79
weights S l=labor -16 l=metal 27 l=nobody 42 l=team 17 l=that 12 l=the -18
weights S l=time 12 l=to -65 l=whitlock -32 l=who 29 ll=, 50 ll=. 27
weights S ll=and -44 ll=currently 73 ll=detects 11 ll=fingerprint 15 ll=has -71 ll=if 12
weights S ll=of -29 ll=owing -13 ll=r 24 ll=research 14 ll=several -22 ll=statistics -15
weights S ll=the 113 ll=their -92 ll=they -19 ll=this 17 ll=where 39 past=0+-er 64
weights S past=0+-s -39 past=0+ADJECTIVE -50 past=0+HE 20 past=0+IT 17 past=0+THAT 17 past=0+THING 20
weights S past=1+- -23 past=1+-al -50 past=1+AND 34 past=1+TO -63 r=, -24 r=. -61
weights S r=by -25 r=financial 14 r=fingerprints 15 r=fungi 21 r=her 46 r=him 12
weights S r=in 28 r=include -12 r=of -129 r=through 39 r=up 56 verb=-ed+AND 19
weights S verb=.+, 53 verb=.+- 124 verb=.+-er 31 verb=.+-s -45 verb=.+-tion 51 verb=.+ADJECTIVE -13
weights S verb=.+IT 19 verb=.+THING 20 verb=BE+AND 30 verb=BE+NAME 54 verb=BE+THAT 17 verb=TO+, -10
weights S verb=TO+TO -65
weights V L=, 17 L=- -87 L=-'s -26 L=-al -112 L=-ed -57 L=-ic -114
weights V L=-ing -77 L=-ive -69 L=-ly 131 L=ADJECTIVE -55 L=ADVERB 138 L=ARTICLE -86
weights V L=BUT 35 L=HAVE -18 L=HE 158 L=HELP 53 L=HER -33 L=HIM 54
weights V L=IF -74 L=IT 39 L=MODAL 147 L=NOT 88 L=OF -53 L=OWNER -92
weights V L=PARTICLE -47 L=PAST -28 L=PREPOSITION -71 L=SEEM -35 L=THAT 46 L=THING 33
weights V L=TO 81 L=VERY -154 L=WE 165 L=WHO 107 L=YOU 129 LL=,+- 30
weights V LL=,+-s -11 LL=,+BUT 53 LL=,+WHO 81 LL=-+- -42 LL=-+-ly 64 LL=-+. 11
weights V LL=-+IF -13 LL=-+NAME -13 LL=-+OF -38 LL=-+PREPOSITION -19 LL=-+THIS -20 LL=-al+AND -66
weights V LL=-ed+-s 48 LL=-ed+NUMBER -17 LL=-ed+PREPOSITION -22 LL=-ed+TO -12 LL=-er+AND -47 LL=-er+NAME -13
weights V LL=-ic+- -28 LL=-ing+TO 49 LL=-ly+-s -15 LL=-ly+NUMBER 29 LL=-s+, 22 LL=-s+-ly 20
weights V LL=-s+. -15 LL=-s+ADVERB 21 LL=-s+AND 30 LL=-s+THAT 82 LL=-ss+- -24 LL=-tion+TO -51
weights V LL=.+-al 23 LL=.+-ed -14 LL=.+-s 60 LL=.+ARTICLE -51 LL=.+BE 14 LL=.+IT 16
weights V LL=.+NAME -15 LL=.+WE 55 LL=ADJECTIVE+-s -15 LL=ADJECTIVE+NAME -10 LL=ADVERB+ARTICLE 35 LL=ADVERB+PREPOSITION 47
weights V LL=ADVERB+TO 11 LL=AND+-ive -12 LL=AND+-s -18 LL=AND+ARTICLE -54 LL=AND+NUMBER 27 LL=AND+WAS 38
weights V LL=ARTICLE+ADVERB -13 LL=ARTICLE+MODAL -13 LL=ARTICLE+NAME -19 LL=ARTICLE+VERY -14 LL=DO+NOT 104 LL=HAVE+BE 14
weights V LL=HAVE+NAME 85 LL=HAVE+TO -22 LL=HELP+- -24 LL=HELP+NAME 134 LL=HIM+TO 62 LL=IF+- 50
weights V LL=IF+-s 43 LL=IF+ARTICLE 16 LL=MODAL+HIM 23 LL=NAME+, 17 LL=NAME+-s -70 LL=NAME+. 40
weights V LL=NAME+NAME 13 LL=NAME+NUMBER 36 LL=NAME+PREPOSITION 16 LL=NAME+WAS 25 LL=OF+HER 15 LL=OWNER+-s 136
weights V LL=PARTICLE+-'s -36 LL=PARTICLE+AND 30 LL=PREPOSITION+AND 37 LL=PREPOSITION+NAME -25 LL=PREPOSITION+NUMBER -17 LL=PREPOSITION+WHO -38
weights V LL=THAT+NAME 65 LL=THIS+- 44 LL=THIS+IF 21 LL=TO+- 11 LL=TO+BE 12 LL=TO+THIS 11
weights V LL=VERY+-ly 45 LL=WAS+- -34 LL=WAS+TO 18 LL=WE+PAST -45 LL=WH+-s 24 LL=WH+NAME 10
weights V LR=,+, 33 LR=,+- -16 LR=,+-s -68 LR=,+. 14 LR=,+NAME 17 LR=,+PREPOSITION -12
weights V LR=-'s+. -34 LR=-'s+OF 13 LR=-+, -16 LR=-+- -48 LR=-+-al 20 LR=-+. -86
weights V LR=-+ADJECTIVE 28 LR=-+HIM 38 LR=-+MODAL -43 LR=-+PAST -97 LR=-+THIS 33 LR=-ed+- 25
weights V LR=-ed+-ing -14 LR=-ed+-s 12 LR=-er+-ing 15 LR=-er+PREPOSITION 19 LR=-ing+AND -11 LR=-ing+THIS 28
weights V LR=-ly+-s -12 LR=-ly+PREPOSITION 70 LR=-ly+TO 62 LR=-s+, 68 LR=-s+-ic -42 LR=-s+-ly 39
weights V LR=-s+-s -16 LR=-s+IF -79 LR=-s+NAME -25 LR=-s+PREPOSITION 17 LR=.+- -24 LR=.+-ing -28
weights V LR=.+-s -70 LR=.+. 99 LR=.+ARTICLE 89 LR=.+BE -35 LR=.+IT 90 LR=.+NAME -107
weights V LR=.+OWNER 55 LR=.+THING 44 LR=ADJECTIVE+- -56 LR=ADJECTIVE+. 13 LR=ADJECTIVE+ARTICLE 34 LR=ADVERB+. 18
weights V LR=AND+- 27 LR=AND+-ed -24 LR=AND+-er -87 LR=AND+-ous -68 LR=AND+-s 36 LR=AND+. -113
weights V LR=AND+ARTICLE 60 LR=AND+IF 10 LR=AND+IT 11 LR=AND+NAME 30 LR=AND+OF -128 LR=AND+OWNER 23
weights V LR=AND+PREPOSITION 39 LR=AND+TO -71 LR=ARTICLE+- -65 LR=ARTICLE+-s 13 LR=ARTICLE+AND -96 LR=ARTICLE+ARTICLE -46
weights V LR=ARTICLE+BE 73 LR=ARTICLE+NAME -21 LR=ARTICLE+OF 163 LR=ARTICLE+PREPOSITION -52 LR=BE+. 120 LR=HE+. 24
weights V LR=HELP+- 29 LR=HER+MODAL 23 LR=HIM+PREPOSITION 35 LR=IF+. -14 LR=IT+. 23 LR=MODAL+-s 15
weights V LR=NAME+-tion -29 LR=NAME+AND -13 LR=NAME+ARTICLE -36 LR=NAME+HER 16 LR=NAME+IF 34 LR=NAME+PREPOSITION -84
weights V LR=NAME+THAT 12 LR=NAME+WAS -12 LR=NUMBER+. 81 LR=OF+NAME 71 LR=OWNER+- -32 LR=PAST+PREPOSITION -45
weights V LR=PREPOSITION+-'s 12 LR=PREPOSITION+. -72 LR=PREPOSITION+NAME 115 LR=PREPOSITION+PREPOSITION -26 LR=PREPOSITION+YOU 20 LR=THAT+- 24
weights V LR=THAT+NAME 15 LR=THAT+TO -10 LR=THIS+-er 13 LR=THIS+-s -22 LR=THIS+AND 13 LR=THIS+ARTICLE 24
weights V LR=TO+-al 33 LR=TO+AND 57 LR=TO+ARTICLE -85 LR=TO+BE -16 LR=TO+HIM -60 LR=TO+IF 16
weights V LR=TO+OF -107 LR=TO+PAST -11 LR=TO+PREPOSITION 90 LR=WAS+. -16 LR=WAS+PREPOSITION 42 LR=WAS+TO 33
weights V LR=WE+. 27 R=, -40 R=- -60 R=-'s 189 R=-al 33 R=-ed -169
weights V R=-er -58 R=-ing -200 R=-ly 70 R=-s -157 R=-tion -106 R=. -58
weights V R=ADJECTIVE 59 R=AND -32 R=ARTICLE 257 R=BE -157 R=BUT -24 R=HAVE -151
weights V R=HER 123 R=HIM 308 R=IT 170 R=MODAL -70 R=NAME 25 R=OF -145
weights V R=OWNER 364 R=PARTICLE 72 R=PAST -205 R=SEEM -53 R=THAT 12 R=THING 79
weights V R=THIS 163 R=TO -44 R=VERY 59 R=WAS -148 R=YOU 45 RR=,+-ly -15
weights V RR=,+BUT -81 RR=,+HE 22 RR=,+NAME -68 RR=,+PREPOSITION -17 RR=,+THIS -98 RR=,+WE 25
weights V RR=-'s+PREPOSITION 12 RR=-+, -29 RR=-+-al 46 RR=-+-ed -12 RR=-+-s 117 RR=-+-tion 34
weights V RR=-+BE -69 RR=-+HAVE -44 RR=-+NAME -27 RR=-+PREPOSITION -18 RR=-+WAS -28 RR=-al+-tion 18
weights V RR=-ed+- 55 RR=-ed+-s 32 RR=-ed+PREPOSITION -68 RR=-er+-s -24 RR=-er+AND 13 RR=-er+THAT -14
weights V RR=-ic+-s 21 RR=-ing+, -128 RR=-ing+-s -60 RR=-ing+. -38 RR=-ing+PAST -11 RR=-ing+PREPOSITION 36
weights V RR=-ing+TO 89 RR=-ive+- 59 RR=-ly+-s -24 RR=-ly+PREPOSITION 107 RR=-s+-ing -24 RR=-s+. -11
weights V RR=-s+AND 71 RR=-s+ARTICLE -23 RR=-s+IF 56 RR=-s+MODAL -29 RR=-s+NAME -43 RR=-s+OF 46
weights V RR=-s+PREPOSITION 69 RR=-s+TO 16 RR=-tion+-s -73 RR=ADJECTIVE+- 54 RR=ADVERB+. 21 RR=ADVERB+VERY 13
weights V RR=AND+- -45 RR=AND+-ive -12 RR=AND+-ss 84 RR=AND+ARTICLE 98 RR=AND+MODAL 24 RR=AND+PAST -126
weights V RR=ARTICLE+- 24 RR=ARTICLE+-al 46 RR=ARTICLE+-ing 17 RR=ARTICLE+-s 32 RR=ARTICLE+-tion 16 RR=ARTICLE+. -25
weights V RR=ARTICLE+ADJECTIVE 33 RR=ARTICLE+HAVE -10 RR=ARTICLE+NAME -50 RR=BE+ARTICLE -52 RR=HIM+. 35 RR=HIM+IF -22
weights V RR=HIM+PARTICLE 14 RR=HIM+PREPOSITION 67 RR=IF+ARTICLE -34 RR=IT+PARTICLE 12 RR=IT+TO 15 RR=MODAL+- -39
weights V RR=MODAL+BE -42 RR=MODAL+NOT 23 RR=NAME+-ing 17 RR=NAME+. -61 RR=NAME+BE -66 RR=NAME+IF 83
weights V RR=NAME+NAME -58 RR=NAME+PAST -14 RR=NUMBER+- 97 RR=OF+- -33 RR=OF+-s -33 RR=OF+ARTICLE 77
weights V RR=OF+NUMBER -26 RR=OF+THIS 22 RR=OWNER+- 86 RR=PARTICLE+ARTICLE 73 RR=PARTICLE+OF -13 RR=PAST+NAME -11
weights V RR=PAST+PREPOSITION -25 RR=PREPOSITION+- 34 RR=PREPOSITION+-er -48 RR=PREPOSITION+ARTICLE 13 RR=PREPOSITION+NAME -17 RR=THAT+PREPOSITION 15
weights V RR=THING+- 22 RR=THIS+IF -15 RR=TO+- 41 RR=TO+-ss 13 RR=TO+ADJECTIVE -39 RR=TO+ARTICLE -12
weights V RR=WAS+- -34 RR=WAS+-al 21 RR=WAS+HELP -94 RR=WAS+OWNER 95 RR=YOU+PARTICLE 21 any -260
weights V case=capital -203 case=lower 63 head=-'s -59 head=-al -112 head=-ed -57 head=-ic -49
weights V head=-ing -77 head=-ive -69 head=-s 102 head=ADJECTIVE -74 head=AND 71 head=ARTICLE -161
weights V head=BE -29 head=DO 152 head=HAVE -18 head=HE 163 head=HELP 53 head=HER -67
weights V head=HIM 54 head=IF -61 head=IT 29 head=MODAL 233 head=NAME 33 head=OF -57
weights V head=OWNER -129 head=PARTICLE -47 head=PAST -28 head=PREPOSITION -109 head=SEEM -86 head=THAT 57
weights V head=THING 33 head=TO 98 head=VERY -28 head=WAS -24 head=WE 220 head=WHO 114
weights V head=YOU 129 heads=,+AND -60 heads=,+BUT 14 heads=,+WHO 81 heads=-+, -40 heads=-+-s -39
weights V heads=-+. 11 heads=-+IF -13 heads=-+NAME -12 heads=-+OF -39 heads=-+PREPOSITION -19 heads=-+THIS -20
weights V heads=-al+AND -22 heads=-ed+-s 49 heads=-ed+NUMBER -17 heads=-ed+PREPOSITION -58 heads=-er+AND -56 heads=-er+NAME -13
weights V heads=-ic+- -28 heads=-ing+TO 49 heads=-ly+-s -15 heads=-ly+AND 56 heads=-ly+NUMBER 29 heads=-s+. -15
weights V heads=-s+AND 67 heads=-s+BE -26 heads=-s+THAT 83 heads=-ss+- -24 heads=-tion+TO -51 heads=.+-al 23
weights V heads=.+-ed -14 heads=.+-s 106 heads=.+ARTICLE -32 heads=.+BE 14 heads=.+HE 11 heads=.+IT 16
weights V heads=.+NAME -15 heads=.+WE 84 heads=ADJECTIVE+-s -12 heads=ADJECTIVE+NAME -10 heads=ADVERB+-s -51 heads=ADVERB+ARTICLE 35
weights V heads=ADVERB+PREPOSITION 47 heads=ADVERB+TO 11 heads=AND+-ive -12 heads=AND+ARTICLE -54 heads=AND+NUMBER 27 heads=AND+WAS 34
weights V heads=ARTICLE+-er 12 heads=ARTICLE+-s 19 heads=ARTICLE+MODAL -13 heads=ARTICLE+VERY -14 heads=HAVE+BE 87 heads=HAVE+NAME 85
weights V heads=HAVE+TO -22 heads=HELP+- -24 heads=HELP+NAME 134 heads=HIM+TO 62 heads=IF+- 50 heads=IF+-s 43
weights V heads=MODAL+HIM 23 heads=NAME+, 19 heads=NAME+-s -57 heads=NAME+. 40 heads=NAME+DO 42 heads=NAME+NAME 23
weights V heads=NAME+NUMBER 36 heads=NAME+PREPOSITION 16 heads=OF+ARTICLE -17 heads=OF+HER 15 heads=OWNER+-s 136 heads=PARTICLE+-'s -36
weights V heads=PARTICLE+AND 30 heads=PREPOSITION+AND 37 heads=PREPOSITION+NAME -22 heads=PREPOSITION+NUMBER -17 heads=PREPOSITION+WHO -38 heads=THAT+NAME 65
weights V heads=THAT+VERY 45 heads=THIS+- 47 heads=THIS+-s 35 heads=THIS+IF 21 heads=TO+- 11 heads=TO+THIS 11
weights V heads=WAS+- -34 heads=WAS+TO 18 heads=WE+PAST -45 heads=WH+-s 24 heads=WH+NAME 10 l=, 17
weights V l=a -67 l=acl 19 l=alice 12 l=also 26 l=american -17 l=an -86
weights V l=and 12 l=any -11 l=as -26 l=audrey 11 l=been 14 l=bernard 59
weights V l=best 15 l=bit 45 l=bureau 15 l=but 70 l=by -19 l=choi 10
weights V l=closely 12 l=co 15 l=come -13 l=density 12 l=disorderly -36 l=door 96
weights V l=each 99 l=either 81 l=executive 25 l=false -21 l=first -42 l=found -21
weights V l=fourier -34 l=futures -28 l=goes -11 l=goods -35 l=graceful 59 l=group 19
weights V l=he 81 l=helm 14 l=help 40 l=helped 181 l=her -33 l=his -64
weights V l=house 38 l=immediate 15 l=includes -98 l=institutes 31 l=is -66 l=isil 17
weights V l=it 39 l=labor -17 l=league -25 l=lek 27 l=like -24 l=long 25
weights V l=longer 28 l=low 24 l=made -25 l=make -23 l=man 48 l=manufactures -35
weights V l=many 51 l=mass -34 l=men 45 l=metal 109 l=metals 11 l=military -19
weights V l=minority 12 l=model 14 l=more -27 l=museum 32 l=my 34 l=nobody 42
weights V l=not 78 l=of -53 l=organised -11 l=others 44 l=parents 45 l=pencil -43
weights V l=people 211 l=pink -18 l=point 18 l=polite 56 l=port 10 l=produces -28
weights V l=queens -11 l=ravenel 13 l=re 112 l=red -155 l=regard 16 l=requests -27
weights V l=reunciates 12 l=rights -81 l=rupe's 24 l=schirmer -19 l=seals 29 l=self 23
weights V l=semiconductor 18 l=sf -10 l=ship's 39 l=silk -35 l=slight 13 l=solid -22
weights V l=some 153 l=stations 10 l=stiff 24 l=stryker 12 l=supply -24 l=team 62
weights V l=technology 24 l=than 15 l=that 46 l=the -48 l=then 138 l=they 36
weights V l=this -94 l=to 81 l=tonnes -24 l=using -17 l=verb 57 l=violin -81
weights V l=vishnu's -37 l=we 31 l=whitlock -32 l=who 137 l=wins -31 l=you 129
weights V ll=. 26 ll=a -21 ll=access -48 ll=added -47 ll=admired 59 ll=always 14
weights V ll=an -29 ll=and 13 ll=approve 10 ll=as 14 ll=assembly -11 ll=at 72
weights V ll=audience 28 ll=aust -31 ll=begins 32 ll=bend -40 ll=bent -16 ll=birdstone 22
weights V ll=bloodless -16 ll=but -46 ll=clip 20 ll=commitment -56 ll=conditions -15 ll=contribute -19
weights V ll=dealers 17 ll=detects 11 ll=digital 52 ll=do 76 ll=does 19 ll=down 32
weights V ll=drew -55 ll=due -168 ll=enameling 12 ll=essay 20 ll=expand 60 ll=facilitate 15
weights V ll=fay 14 ll=fingerprint 15 ll=formulate 45 ll=freescale 18 ll=function 19 ll=garrison -42
weights V ll=gazette -25 ll=gemeinhardt 82 ll=goes -15 ll=group -42 ll=h 31 ll=hawkweeds 33
weights V ll=held -21 ll=hockey -17 ll=human -110 ll=if 119 ll=indonesians 12 ll=into -11
weights V ll=invent 20 ll=its -37 ll=jews 11 ll=kloppenburg -27 ll=leads -13 ll=low -43
weights V ll=membranes 33 ll=mended 20 ll=milk -21 ll=misfold 17 ll=mistakenly 14 ll=most 20
weights V ll=my 49 ll=nederrijn 27 ll=nintendo 29 ll=now 26 ll=of -85 ll=offers -60
weights V ll=oligomers 14 ll=on -76 ll=operation -19 ll=outstanding -14 ll=ovaries 12 ll=overpacked -12
weights V ll=owing -13 ll=part 11 ll=pattern -27 ll=people 16 ll=plow 11 ll=prior -16
weights V ll=promoted -13 ll=put -52 ll=qualifier 29 ll=r 24 ll=rather 20 ll=recognise 20
weights V ll=refer -10 ll=relates -15 ll=research 14 ll=resorted -34 ll=response -35 ll=returned 67
weights V ll=right 29 ll=rights 15 ll=sal -31 ll=sedges -11 ll=seeking 10 ll=several -24
weights V ll=siege -56 ll=site -12 ll=statistics -16 ll=strings -13 ll=strung -14 ll=subject -93
weights V ll=subjected -25 ll=support -28 ll=surrender 48 ll=swather -22 ll=take 66 ll=thailand 25
weights V ll=that 29 ll=the 23 ll=their -15 ll=these 28 ll=though 23 ll=tiles 39
weights V ll=tin -36 ll=to 75 ll=took 121 ll=used 24 ll=using -18 ll=was -51
weights V ll=we -10 ll=were -43 ll=wet -13 ll=where 79 ll=will 67 ll=wiping -13
weights V past=0+, 104 past=0+- 18 past=0+-'s -72 past=0+-al -16 past=0+-ive -80 past=0+-ous -19
weights V past=0+-s 22 past=0+. 75 past=0+ARTICLE -39 past=0+DO 46 past=0+HE 64 past=0+HIM 96
weights V past=0+MODAL 129 past=0+NAME 111 past=0+OF -43 past=0+OWNER -115 past=0+SEEM -38 past=0+THING 64
weights V past=0+THIS 56 past=0+TO 34 past=0+WE 88 past=0+WHO 67 past=0+YOU 81 past=1+, -47
weights V past=1+- -35 past=1+-al -14 past=1+-ed -57 past=1+. -17 past=1+ADJECTIVE -51 past=1+ARTICLE -19
weights V past=1+DO 24 past=1+HE 17 past=1+HELP 70 past=1+IF -33 past=1+MODAL 18 past=1+NAME -13
weights V past=1+NUMBER -84 past=1+PARTICLE -30 past=1+PAST -28 past=1+PREPOSITION -72 past=1+THAT 11 past=1+THIS -62
weights V past=1+VERY -31 past=1+WAS -24 past=1+WE 51 r=, -40 r=. -58 r=a 77
weights V r=actress 32 r=alcohol 19 r=all 42 r=alone 25 r=and -39 r=anne -11
weights V r=are -112 r=at 12 r=because -32 r=before 36 r=broke -50 r=but -24
weights V r=by -15 r=coins 12 r=collection -12 r=companies -11 r=conferences 31 r=could 18
weights V r=da 28 r=data 34 r=down 66 r=drop -15 r=during -47 r=eltham 15
weights V r=episodes 20 r=etc -13 r=events 74 r=every -32 r=experiments -25 r=facts 15
weights V r=far 11 r=farm -39 r=feature 40 r=financial 14 r=fingerprints 15 r=for -108
weights V r=foreign 23 r=formulation -13 r=from -41 r=fungi 21 r=gas -121 r=gender 18
weights V r=glandular 14 r=harvester -22 r=has -18 r=have -15 r=held -15 r=her 123
weights V r=him 83 r=himself -61 r=his 22 r=include -13 r=into 41 r=it 170
weights V r=jobu -15 r=leading 19 r=lift 14 r=logic -63 r=management -32 r=me 114
weights V r=merger 18 r=morales 29 r=munitions -12 r=music -58 r=nature 12 r=new 31
weights V r=no -24 r=nouns -20 r=of -145 r=once 37 r=only -15 r=others 104
weights V r=over -117 r=paint -16 r=pellets -12 r=picture 13 r=pipe -48 r=player -14
weights V r=points -66 r=power -34 r=practices 29 r=professor -37 r=progestogens 12 r=proper -38
weights V r=punishment 45 r=requests -36 r=research 29 r=resist 83 r=roles 39 r=sat -18
weights V r=similar 90 r=singer 11 r=single 47 r=smarty 22 r=style -50 r=such -15
weights V r=sugar -115 r=surface 96 r=surveys 10 r=sustainability -19 r=system -22 r=tends -21
weights V r=tests -20 r=than 12 r=that 12 r=the 151 r=their 61 r=them 73
weights V r=there 129 r=this 166 r=thistles 16 r=through 160 r=thruster 20 r=ties -13
weights V r=timber 13 r=to -44 r=today -13 r=unique 41 r=up 25 r=upwards -22
weights V r=very 42 r=vocalist 54 r=vocals 22 r=was -39 r=well 24 r=were -28
weights V r=when -43 r=window -67 r=with 17 r=wow 17 r=wow's 12 r=x 22
weights V r=you 45 verb=-ed+, -17 verb=-ed+-ed -57 verb=-ed+-ing -26 verb=-ed+AND -71 verb=-ed+OF 12
weights V verb=.+- 86 verb=.+-al -60 verb=.+-s 104 verb=.+-tion 22 verb=.+ARTICLE -41 verb=.+HE 49
weights V verb=.+HER -78 verb=.+NAME 71 verb=.+PARTICLE -25 verb=.+SEEM -37 verb=.+THING 25 verb=.+THIS -51
weights V verb=.+WE 34 verb=.+YOU 34 verb=BE+- -175 verb=BE+-ing -12 verb=BE+AND -83 verb=BE+BE -29
weights V verb=BE+OF -24 verb=BE+THAT 55 verb=DO+AND 85 verb=DO+DO 152 verb=HAVE+AND -26 verb=HAVE+HAVE -18
weights V verb=MODAL+, 40 verb=MODAL+AND 64 verb=MODAL+HIM 23 verb=MODAL+MODAL 233 verb=MODAL+NAME 56 verb=PAST+-al 26
weights V verb=PAST+ADJECTIVE 37 verb=PAST+ARTICLE -22 verb=PAST+OWNER -50 verb=PAST+PAST -28 verb=TO+, 108 verb=TO+-al -27
weights V verb=TO+-s -16 verb=TO+AND 209 verb=TO+HELP 29 verb=TO+NAME -75 verb=TO+NUMBER 26 verb=TO+TO 98
weights V verb=WAS+- -36 verb=WAS+-s -12 verb=WAS+HER 12 verb=WAS+IF -13 verb=WAS+WAS -24
weights abstract any -93
weights abuse LL=-+AND -28 any -79 case=lower -88 heads=-+AND -28 near=continues 18 past=1+AND -18
weights abuses L=- -76 L=TO -15 LL=-+TO -13 LR=TO+ARTICLE -13 R=PREPOSITION -103 any -74
weights abuses head=- -64 head=AND 34 head=TO -15 heads=-+TO -13 l=labor -16 l=to -15
weights abuses ll=owing -13 near=owing -13 past=1+TO -13 r=a -13 verb=TO+TO -15
weights addict any -26 case=lower -22
weights advocate L=-s -21 L=AND 10 L=NAME 22 LL=-+AND 32 LL=NAME+NAME 39 LR=AND+PREPOSITION 10
weights advocate R=OF -12 R=PREPOSITION 18 RR=PREPOSITION+ARTICLE 40 case=lower 13 head=-s -11 head=AND 10
weights advocate head=NAME 22 heads=-+AND 32 heads=NAME+NAME 39 l=or 10 l=rights -21 ll=approve 10
weights advocate near=approve 10 near=groups 13 near=home 10 near=monitoring 10 near=rights -26 near=students 10
weights advocate near=way 10 r=for 24 r=of -12 verb=.+NAME 43 verb=MODAL+AND 10
weights affect L=- 13 L=THAT 28 R=-s 35 any 157 case=lower 157 head=- 13
weights affect head=THAT 28 l=that 28 past=0+- 13 verb=.+- 13
weights affiliate L=AND -11 L=NAME -57 LL=-s+AND -11 LL=NAME+NAME -27 LR=NAME+ARTICLE -17 R=ARTICLE -17
weights affiliate R=NAME -14 RR=ARTICLE+NAME -17 any -87 case=lower -87 head=AND -11 head=NAME -57
weights affiliate heads=-s+AND -11 heads=NAME+NAME -27 l=and -11 l=league -17 ll=hockey -17 near=tenure -17
weights affiliate past=0+AND -11 past=0+NAME -41 r=the -17 verb=.+AND -11 verb=.+NAME -35
weights aged L=- 62 L=ADJECTIVE 13 L=HER -20 LL=.+HER -20 LR=HER+-er -20 R=-er -20
weights aged R=-s 32 R=NUMBER 127 RR=-er+- -20 any 201 case=lower 80 head=- 62
weights aged head=ADJECTIVE 13 head=HER -20 heads=.+HER -20 l=her -20 ll=, -64 ll=NUMBER 10
weights aged ll=to 39 near=father -17 near=slept -20 past=0+ADJECTIVE 13 past=0+HER -20 r=NUMBER 127
weights aged r=father -20 verb=.+HER -20
weights aggregate L=AND 14 LL=-+AND 17 LR=,+, 14 LR=AND+. 17 R=. 11 RR=,+AND 14
weights aggregate RR=.+. 11 RR=AND+PAST -28 any 47 case=lower 48 head=AND 14 heads=-+AND 17
weights aggregate l=and 17 ll=due -28 ll=misfold 17 ll=oligomers 14 near=bayern -28 near=bind 14
weights aggregate near=cause 17 near=due -49 near=form 14 near=ligands 14 near=mechanical 14 near=misfold 17
weights aggregate near=moved -28 near=oligomers 14 near=perform 14 near=proteins 17 near=stress 17 near=win -28
weights aggregate near=work 14 past=0+AND 14 r=. 11 verb=TO+, 14 verb=TO+AND 17
weights alternate R=-s -33 R=PREPOSITION 15 RR=PREPOSITION+ARTICLE 15 r=between 15
weights analyses L=, -15 L=- -23 LL=-s+, -15 LR=,+AND -15 LR=-+-al 14 LR=NAME+-s 15
weights analyses R=-al 14 R=ARTICLE 50 R=PREPOSITION -37 RR=-al+-tion 14 RR=-s+AND 15 any -75
weights analyses case=lower -73 head=, -15 head=- -23 heads=-s+, -15 l=, -15 l=bureau 15
weights analyses l=team 14 ll=. -32 ll=fingerprint 15 ll=research 14 ll=statistics -15 near=data -47
weights analyses near=feeds 15 near=financial 14 near=fingerprints 15 near=formulates 14 near=graphics -15 near=organisation 12
weights analyses near=organization's 14 near=palmprints 15 near=policy 14 near=produce -15 near=recommendations 14 near=regulation 14
weights analyses near=sets -15 near=statistics -16 near=team 14 past=0+, -15 past=0+NAME 30 r=financial 14
weights analyses r=fingerprints 15 r=in -31 verb=.+- -17 verb=TO+, -15
weights animate L=, 30 L=AND 17 LL=-+TO 14 LL=-ed+TO -38 LL=-s+TO -15 LR=,+. 20
weights animate LR=-+. 13 LR=TO+NAME -20 R=- 31 R=. 47 RR=-s+, -16 RR=.+. 47
weights animate RR=NAME+. 15 RR=NAME+NAME -38 any 157 case=lower 71 head=, 30 head=AND 17
weights animate heads=-+TO 17 heads=-ed+TO -38 heads=-s+TO -15 l=, 30 l=and 14 l=re 13
weights animate ll=added -38 ll=invent 20 ll=relates -15 near=added -38 near=album 20 near=band 20
weights animate near=case -38 near=chance 13 near=endings -38 near=forms -10 near=inanimate -198 near=masculine -18
weights animate near=metalcore 20 near=normally -38 near=nouns -19 near=re 13 near=relates -15 near=second -15
weights animate near=time 42 past=0+, 49 past=1+- 11 past=1+AND 25 r=. 47 r=nouns -18
weights animate r=proper -38 verb=BE+, 20 verb=TO+AND 95
weights appropriate L=TO 29 any -32 head=TO 29 l=to 29 past=1+TO 29 verb=TO+TO 29
weights approximate L=-er 19 LL=ARTICLE+-er 19 LR=-er+-ing 19 RR=-ing+TO 19 any 52 case=lower 75
weights approximate head=-er 19 heads=ARTICLE+-er 19 l=longer 19 ll=no 19 near=aortic 19 near=cusps 19
weights approximate near=insufficiency 19 near=leading 19 near=longer 19 near=margins 19 near=valve 19 past=0+-er 19
weights approximate r=leading 19 verb=.+-er 19
weights articulate L=, -12 L=- 87 L=TO 35 LL=ARTICLE+- 13 LR=-+PREPOSITION 13 LR=AND+- 12
weights articulate R=, -15 R=- 75 R=ARTICLE 17 RR=-+-s 13 RR=-+. 15 RR=PREPOSITION+ARTICLE 13
weights articulate any 89 case=lower 90 head=, -12 head=- 87 head=TO 35 heads=ARTICLE+- 13
weights articulate l=, -12 l=man 13 l=to 35 ll=a 13 ll=formulate 45 near=formulate 45
weights articulate near=man 13 near=process 28 near=punishment 45 near=texts 45 near=tradition 45 near=try 13
weights articulate near=woman 13 past=0+- 13 past=1+AND -52 past=1+TO 20 r=, -15 r=punishment 45
weights articulate r=than 13 verb=HAVE+- 13 verb=TO+TO 35
weights associate L=TO -84 LL=-ly+TO -11 LR=TO+-s -11 R=- -42 R=-s -18 R=PREPOSITION 27
weights associate RR=-s+. -13 any -102 case=capital -39 head=TO -51 heads=-ly+TO -11 l=to -84
weights associate ll=assembly -11 ll=promoted -13 near=assembly -11 near=companies -17 near=farming -11 near=promoted -13
weights associate near=usually -11 r=companies -11 r=professor -37 r=with 29 verb=TO+TO -51
weights attribute L=, 30 L=AND -34 L=ARTICLE 27 L=WHO -22 LL=-+AND -34 LL=ADVERB+, 18
weights attribute LR=,+-er 18 R=- -10 R=-er 18 R=-s -74 RR=-er+TO 18 any 17
weights attribute case=lower 63 head=, 30 head=AND -34 head=ARTICLE 27 head=WHO -22 heads=-+AND -34
weights attribute heads=ADVERB+, 18 l=, 30 l=some 70 l=which -22 ll=. 11 ll=always 18
weights attribute near=considered 18 near=gender 18 near=permeate 18 near=religions 18 near=spirits 18 past=0+AND -34
weights attribute past=1+, 18 r=gender 18 verb=.+, 30 verb=.+ARTICLE 75
weights august L=PREPOSITION -19 LL=,+ARTICLE 23 LR=ARTICLE+-er 36 R=-er 36 RR=-er+, 36 any -245
weights august case=capital -274 case=lower 36 head=PREPOSITION -19 heads=,+ARTICLE 23 l=the 17 ll=. -43
weights august near=intercede 36 near=prayer 36 near=vizier 36 past=0+ARTICLE 29 r=vizier 36 verb=MODAL+ARTICLE 36
weights axes L=, -53 L=-al 27 L=-er -85 L=ADJECTIVE 38 L=AND -89 L=IF -18
weights axes L=NUMBER 75 LL=-'s+-ing -50 LL=-+-ed -47 LL=-s+- 11 LL=-s+PREPOSITION 19 LL=.+ARTICLE -12
weights axes LL=ADJECTIVE+- 32 LL=AND+OWNER 13 LL=MODAL+- -25 LL=PREPOSITION+ARTICLE 10 LL=THIS+IF -18 LL=THIS+NUMBER 34
weights axes LL=TO+THIS -27 LR=-+-ing 11 LR=-+. 36 LR=-+IF -25 LR=-+PAST -12 LR=-ed+. -19
weights axes LR=ARTICLE+IF 10 LR=ARTICLE+OF 13 LR=ARTICLE+PREPOSITION -37 LR=NUMBER+, 34 LR=OWNER+WAS 13 R=, -147
weights axes R=-ing 90 R=. 43 R=AND -160 R=HAVE -25 R=OF 117 R=PAST -12
weights axes RR=,+AND -11 RR=-+. 29 RR=-+PREPOSITION -68 RR=-ing+PREPOSITION 11 RR=.+. 43 RR=AND+-s -56
weights axes RR=BE+-ly -27 RR=HAVE+BE -25 RR=IF+ARTICLE 10 RR=IF+WE -25 RR=OF+- 26 RR=PAST+PREPOSITION -12
weights axes RR=PREPOSITION+NAME -84 RR=WAS+- 13 any 48 case=lower 48 head=, -53 head=-al 27
weights axes head=-er -85 head=ADJECTIVE 38 head=AND -89 head=IF -18 head=NUMBER 75 heads=-'s+-ing -50
weights axes heads=-+-ed -47 heads=-s+- 11 heads=-s+PREPOSITION 19 heads=.+ARTICLE -12 heads=ADJECTIVE+- 32 heads=AND+OWNER 13
weights axes heads=MODAL+- -25 heads=PREPOSITION+ARTICLE 10 heads=THIS+IF -18 heads=THIS+NUMBER 34 heads=TO+THIS -27 l=, -53
weights axes l=NUMBER 75 l=and -89 l=as -18 l=by -30 l=erect 11 l=hand -129
weights axes l=handed -19 l=its 13 l=jadeite -12 l=light -54 l=minor 21 l=research 29
weights axes l=stone -38 l=throw -25 l=unforgiving -50 l=with 75 ll=. -34 ll=along 13
weights axes ll=comprises 11 ll=from 10 ll=main 63 ll=single -19 ll=such -18 ll=the 71
weights axes ll=these 34 ll=thrall's -50 ll=to -15 ll=would -25 near=almost 13 near=army -50
weights axes near=associated -30 near=attributes -27 near=axes -46 near=battle -93 near=branching 26 near=centimeter 13
weights axes near=centimetres 13 near=clusters 11 near=comprises 11 near=concern 29 near=coordinate 32 near=coordinates 10
weights axes near=corymbose 11 near=discovered -37 near=distances 10 near=elliptical 79 near=erect 11 near=francis -27
weights axes near=ground -37 near=hand -129 near=handed -19 near=hit -25 near=impact -20 near=island -12
weights axes near=jadeite -12 near=knives -53 near=light -54 near=member -25 near=minor 21 near=none -37
weights axes near=parallel 41 near=particularly -27 near=point 10 near=polyelectrolytes 29 near=polymers 29 near=range -68
weights axes near=rectilinear 10 near=region -27 near=show -24 near=single -47 near=spears -66 near=sporangia 55
weights axes near=stone -73 near=swords -57 near=target -25 near=team -25 near=terminating 55 near=thrall's -50
weights axes near=throw -25 near=time -70 near=unforgiving -50 near=used -59 near=valued -27 past=0+- 37
weights axes past=0+-al 27 past=0+ARTICLE 49 past=0+PREPOSITION 40 past=1+, -35 past=1+- -53 past=1+-er -85
weights axes past=1+AND -89 past=1+ARTICLE -14 past=1+NUMBER 55 r=, -147 r=. 43 r=and -90
weights axes r=are 44 r=as 10 r=at -37 r=being -27 r=concern 29 r=found -12
weights axes r=have -25 r=of 117 r=range -68 r=terminating 11 r=until -25 verb=.+, -13
weights axes verb=.+- -237 verb=.+ARTICLE -39 verb=.+NUMBER 42 verb=BE+- 20 verb=BE+ARTICLE 74 verb=MODAL+- -25
weights axes verb=TO+- 17 verb=TO+-ing -50 verb=TO+OWNER 13 verb=TO+THIS -27
weights bass L=-ed 24 L=ADJECTIVE 25 L=AND -18 L=NAME -12 LL=-+, 33 LL=-+ARTICLE 46
weights bass LL=-ed+NAME 10 LL=.+-ed 29 LL=AND+ADJECTIVE 33 LL=AND+NAME -23 LL=ARTICLE+-ed 27 LL=IF+ADJECTIVE 26
weights bass LL=PREPOSITION+ADJECTIVE -12 LR=-ed+BE 27 LR=ADJECTIVE+, 26 LR=ADJECTIVE+. 33 LR=ARTICLE+PREPOSITION 46 R=, 115
weights bass R=- -90 R=-er -54 R=-s -79 R=BE 19 R=NAME -19 RR=,+- 138
weights bass RR=,+AND -32 RR=,+BE 26 RR=,+NAME -19 RR=AND+- 85 RR=BE+- 27 RR=NAME+NAME -19
weights bass RR=NAME+NUMBER 66 RR=NAME+WAS -14 any -217 case=lower -113 head=-ed 24 head=ADJECTIVE 25
weights bass head=AND -18 head=NAME -12 heads=-+, 33 heads=-+ARTICLE 46 heads=-ed+NAME 10 heads=.+-ed 29
weights bass heads=AND+ADJECTIVE 33 heads=AND+NAME -23 heads=ARTICLE+-ed 27 heads=IF+ADJECTIVE 26 heads=PREPOSITION+ADJECTIVE -12 l=a 62
weights bass l=and -18 l=black 33 l=double -17 l=on -15 l=outdoors 66 l=sea 10
weights bass l=smallmouth 88 l=spotted 27 l=striped 29 l=the -91 l=white 26 ll=caught 95
weights bass ll=named 10 ll=salmon 14 ll=tnn 66 near=abundant 26 near=album -16 near=bass 125
weights bass near=bigmouth 33 near=carp 57 near=catfish 137 near=caught 95 near=channel 24 near=cod 14
weights bass near=crappie 57 near=double -17 near=drums -137 near=etc 14 near=fish 33 near=followed 66
weights bass near=gaspereau 14 near=guitar -92 near=hybrid 29 near=hybridize 27 near=hybrids 26 near=joined -19
weights bass near=lake 114 near=largemouth 95 near=named 10 near=played -56 near=player -21 near=salmon 14
weights bass near=sea 10 near=sequel 66 near=ship 10 near=smallmouth 197 near=spotted 27 near=stocked 48
weights bass near=striped 29 near=well 26 near=whitefish 12 past=0+- 43 past=0+ADJECTIVE 26 past=0+ARTICLE 22
weights bass past=0+NAME -31 past=1+- -52 past=1+-ed 24 past=1+ARTICLE -50 past=1+PREPOSITION -25 r=, 115
weights bass r=in 66 r=is 19 r=on -19 r=player -21 r=tournament 66 verb=-ed+, 33
weights bass verb=-ed+- -15 verb=-ed+-ed 24 verb=-ed+ADJECTIVE 33 verb=-ed+NAME 26 verb=.+- 69
weights blessed L=ARTICLE -63 L=HELP -13 L=VERY 14 LL=BE+VERY 14 LL=NAME+, 14 LL=NAME+- -12
weights blessed LL=NAME+HELP -13 LR=,+AND 23 LR=,+NAME -15 LR=-+WAS -12 LR=ARTICLE+- -19 LR=HELP+. -13
weights blessed R=- -19 R=AND 86 R=BE -15 R=NAME -56 R=PREPOSITION 76 R=WAS -12
weights blessed RR=.+ADVERB -13 RR=AND+NAME 14 RR=NAME+NAME -48 RR=WAS+ARTICLE -12 any 53 case=capital -32
weights blessed case=lower 185 head=ARTICLE -63 head=HELP -13 head=VERY 18 heads=BE+VERY 14 heads=NAME+, 14
weights blessed heads=NAME+- -12 heads=NAME+HELP -13 l=makes -13 l=so 12 l=the -23 l=time -12
weights blessed ll=belief -13 ll=jesus -12 ll=surrender 14 near=betz -12 near=common -12 near=describing -12
weights blessed near=notes -12 near=proof -13 near=strength -13 near=time -18 near=true -13 past=0+HELP -13
weights blessed r=and 59 r=was -12 r=with 15 verb=BE+HELP -13 verb=BE+VERY 14
weights bologna any 124 case=capital 75
weights bow L=, -15 L=- 15 L=-'s 34 L=-ing 26 L=AND -40 L=ARTICLE 76
weights bow L=HER 50 L=NAME -112 LL=-+AND -40 LL=-+OWNER -14 LL=-ing+OWNER 31 LL=-ly+-ed 14
weights bow LL=-s+, -13 LL=-s+PREPOSITION 38 LL=.+-ed -11 LL=.+ARTICLE 22 LL=.+OWNER 21 LL=ARTICLE+-'s 39
weights bow LL=NAME+PREPOSITION -11 LL=OF+ARTICLE -18 LL=PARTICLE+-'s -36 LL=PAST+ARTICLE 28 LL=PREPOSITION+ARTICLE 13 LR=,+-s -13
weights bow LR=-+, -25 LR=-+OF 10 LR=-+PAST -18 LR=-al+. 34 LR=-ed+- 14 LR=-ed+-ing -11
weights bow LR=AND+, -40 LR=ARTICLE+, 47 LR=ARTICLE+. -58 LR=ARTICLE+AND -27 LR=ARTICLE+PREPOSITION -201 LR=ARTICLE+TO 64
weights bow LR=OWNER+, 31 LR=OWNER+. -14 LR=OWNER+WAS 21 LR=PREPOSITION+-'s 12 R=-'s 12 R=-er 20
weights bow R=-ing -11 R=. 12 R=AND -21 R=NAME -63 R=OF 88 R=PREPOSITION -51
weights bow R=WAS 38 RR=,+AND 63 RR=,+ARTICLE -137 RR=,+HE 31 RR=,+NAME -43 RR=-'s+PREPOSITION 12
weights bow RR=-+. -35 RR=-+ARTICLE 10 RR=-ing+PAST -11 RR=-s+AND -13 RR=.+. 12 RR=AND+- -45
weights bow RR=AND+-ive -12 RR=AND+ADVERB 13 RR=AND+PAST -16 RR=NAME+-ing 17 RR=NAME+PREPOSITION -40 RR=OF+NAME 10
weights bow RR=PAST+PREPOSITION -18 RR=TO+ARTICLE 65 RR=WAS+-al 21 RR=WAS+HELP -85 RR=WAS+OWNER 95 any 312
weights bow case=lower 349 head=, -15 head=- 15 head=-'s 34 head=-ing 26 head=AND -40
weights bow head=ARTICLE 121 head=HER 50 head=NAME -112 heads=-+AND -40 heads=-+OWNER -14 heads=-ing+OWNER 31
weights bow heads=-ly+-ed 14 heads=-s+, -13 heads=-s+PREPOSITION 38 heads=.+-ed -11 heads=.+ARTICLE 22 heads=.+OWNER 21
weights bow heads=ARTICLE+-'s 39 heads=NAME+PREPOSITION -11 heads=OF+ARTICLE -18 heads=PARTICLE+-'s -36 heads=PAST+ARTICLE 28 heads=PREPOSITION+ARTICLE 13
weights bow l=, -15 l=and -40 l=called 14 l=final 34 l=graceful 59 l=her 50
weights bow l=his -20 l=in 12 l=low 26 l=organised -11 l=pink -18 l=port 10
weights bow l=red -113 l=ship's 39 l=silk -35 l=stiff 26 l=the 120 l=violin -81
weights bow l=vishnu's -36 ll=, -143 ll=. 71 ll=a 200 ll=at 31 ll=begins 17
weights bow ll=bend -40 ll=bent -16 ll=drew -55 ll=into -40 ll=mistakenly 14 ll=of -18
weights bow ll=out -36 ll=part 12 ll=strings -13 ll=strung -14 ll=take 55 ll=took 114
weights bow ll=under 13 near=above 10 near=accompaniment -12 near=actors 34 near=aim -16 near=alone 12
weights bow near=answer 95 near=answered 226 near=appearing 12 near=approximately 10 near=archer -14 near=armed -206
weights bow near=arrow -158 near=begins 17 near=bend -40 near=bent -16 near=boy -30 near=bush -13
weights bow near=cable 13 near=called 14 near=carronades 49 near=ciara 12 near=crew 13 near=effect 14
weights bow near=enraged -36 near=fiancé 17 near=final 34 near=formal 21 near=gift -84 near=graceful 59
weights bow near=greater -70 near=hair -64 near=hat -48 near=hatband -33 near=hunted -27 near=hunting -11
weights bow near=inches 19 near=inside -33 near=instruments -52 near=iron -28 near=killed -206 near=ladies 64
weights bow near=letter 17 near=lift 14 near=miles 10 near=minimum -46 near=mistakenly 14 near=nearly 10
weights bow near=organised -11 near=percussion -12 near=percussive -12 near=performed 92 near=pink -18 near=planes 10
weights bow near=played -52 near=port 10 near=pounder 49 near=pulled 13 near=reading 17 near=rear -33
weights bow near=received 85 near=ribbon -40 near=rosin -81 near=rubble 55 near=section 29 near=shaped -40
weights bow near=ship's 39 near=silk -35 near=spear -106 near=spikes -13 near=spoon -12 near=steel -40
weights bow near=stern 152 near=stiff 26 near=straight 10 near=strings -106 near=strung -14 near=suspended -40
weights bow near=take 55 near=thanked 226 near=thruster 30 near=tie -178 near=ties -13 near=torpedo 26
weights bow near=trees -13 near=trimming 14 near=tubes 26 near=type -13 near=use -12 near=vented -13
weights bow near=vibrato -46 near=video 17 near=violin -81 near=vishnu's -36 near=waterline 10 near=weight -46
weights bow near=window -67 near=withdrew 64 near=woodworking -70 near=worked 13 near=world -52 near=wow's 12
weights bow near=yew -85 past=0+- -73 past=0+AND -40 past=0+ARTICLE 54 past=0+OWNER -100 past=0+PREPOSITION 15
weights bow past=1+, -15 past=1+- 166 past=1+-'s 34 past=1+-al 34 past=1+-ing 26 past=1+ADJECTIVE 15
weights bow past=1+HER 50 past=1+NAME -58 past=1+OWNER 86 r=. 12 r=above 10 r=across -12
weights bow r=and -21 r=hunting -11 r=lift 14 r=of 88 r=sat -18 r=thruster 20
weights bow r=ties -13 r=was 38 r=window -67 r=wow 17 r=wow's 12 verb=-ed+- 37
weights bow verb=-ed+ARTICLE 80 verb=.+, -13 verb=.+OWNER 42 verb=.+PREPOSITION 16 verb=HAVE+- -104 verb=HAVE+ADJECTIVE -84
weights bow verb=HAVE+ARTICLE 29 verb=MODAL+AND -40 verb=PAST+-al 34 verb=PAST+ADJECTIVE 48 verb=WAS+- 10
weights bows L=ADJECTIVE 46 LL=PREPOSITION+ADJECTIVE 46 LR=ADJECTIVE+AND 46 head=ADJECTIVE 46 heads=PREPOSITION+ADJECTIVE 46 l=many 46
weights bows ll=with 46 near=parted 46 near=smiles 46 past=1+ADJECTIVE 46 verb=-ed+ADJECTIVE 46
weights buffet LL=-ed+NAME 59 LL=NAME+. 31 LL=NAME+AND 49 LR=.+. 31 LR=AND+. 49 LR=NAME+, 47
weights buffet R=. 81 RR=,+ARTICLE 55 RR=.+. 81 case=capital 97 case=lower -115 heads=-ed+NAME 59
weights buffet heads=NAME+. 31 heads=NAME+AND 49 l=bernard 59 ll=admired 59 ll=gemeinhardt 82 ll=h 31
weights buffet near=admired 59 near=artist 59 near=succeeded 31 past=0+NAME -13 past=1+. 31 past=1+NAME 47
weights buffet r=. 81 verb=-ed+NAME 54 verb=.+AND 82
weights celtic L=. 20 L=ADVERB 42 L=AND -15 L=ARTICLE -28 L=PAST 69 L=PREPOSITION 51
weights celtic LL=-+ARTICLE 60 LL=-+PREPOSITION 39 LL=BE+ARTICLE 36 LL=OWNER+ADVERB 42 LL=PREPOSITION+ARTICLE -23 LL=PREPOSITION+NAME 81
weights celtic LL=TO+PAST 19 LR=-+-er 26 LR=-ed+TO 20 LR=.+-ed 42 LR=ADVERB+- 42 LR=ARTICLE+- -59
weights celtic LR=PAST+- 19 LR=PREPOSITION+- -31 LR=PREPOSITION+NAME -38 R=, -65 R=- -182 R=-ed 42
weights celtic R=-ic -31 R=-s -127 R=-ss -51 R=. 128 R=NAME -205 R=PREPOSITION 151
weights celtic R=TO 70 R=WAS 88 RR=-er+IF 26 RR=-s+- 128 RR=-s+. -65 RR=-s+PREPOSITION -35
weights celtic RR=.+. 128 RR=NAME+- 19 RR=NAME+. -87 RR=TO+-s 20 any -26 case=capital -76
weights celtic case=first 20 head=. 20 head=AND -15 head=ARTICLE -28 head=PAST 69 head=PREPOSITION 51
weights celtic heads=-+ARTICLE 60 heads=-+PREPOSITION 39 heads=-ed+OWNER 42 heads=BE+ARTICLE 36 heads=PREPOSITION+ARTICLE -23 heads=PREPOSITION+NAME 81
weights celtic heads=TO+PAST 19 l=. 20 l=and -15 l=ex 26 l=first 42 l=for 67
weights celtic l=guided 20 l=in -94 l=put 19 l=stalybridge 19 l=the -18 ll=, -22
weights celtic ll=. -11 ll=NUMBER -20 ll=dean 20 ll=his 42 ll=is 36 ll=legendary 26
weights celtic ll=of -36 ll=the -64 ll=to 19 ll=won 83 near=ahead 19 near=album -11
weights celtic near=cha 42 near=club 95 near=coach's 26 near=converted 19 near=cross -51 near=dean 20
weights celtic near=ex 26 near=fans 70 near=football 105 near=goal 42 near=guided 20 near=kick 19
weights celtic near=languages -23 near=league 108 near=legendary 26 near=mcquillan 26 near=moved 19 near=music -99
weights celtic near=name -32 near=non 19 near=place -27 near=player 26 near=promotion 20 near=resultant 19
weights celtic near=roots -20 near=runners 20 near=scored 42 near=signing 33 near=son 26 near=spot 19
weights celtic near=supporters 62 near=team 91 near=title 83 near=won 83 past=0+-ing 37 past=0+AND -15
weights celtic past=1+- -28 past=1+. 108 past=1+PAST 69 past=1+PREPOSITION 42 r=, -65 r=. 128
weights celtic r=ahead 19 r=cross -51 r=goal 42 r=in 73 r=league 48 r=music -31
weights celtic r=player 26 r=supporters 62 r=tiger -38 r=to 70 verb=-ed+OWNER 42 verb=-ed+PREPOSITION 111
weights celtic verb=.+. 20 verb=.+ARTICLE -53 verb=.+PREPOSITION 40 verb=PAST+PAST 69 verb=TO+-ing 37
weights close L=ARTICLE 106 L=NAME 18 LL=.+- -13 LL=ARTICLE+- 13 LL=NAME+NAME 18 LL=PREPOSITION+ARTICLE 51
weights close LL=TO+ARTICLE 51 LR=-s+PREPOSITION 37 LR=ARTICLE+. 79 LR=ARTICLE+OF 42 LR=NAME+NAME 18 R=. 16
weights close R=OF 42 R=PARTICLE -22 R=PREPOSITION 32 R=TO -49 RR=.+. 38 RR=NAME+NAME 18
weights close RR=OF+ARTICLE 42 RR=TO+ARTICLE -24 any 95 case=capital 18 head=ARTICLE 106 head=NAME 18
weights close heads=.+- -13 heads=ARTICLE+- 13 heads=NAME+NAME 18 heads=PREPOSITION+ARTICLE 51 heads=TO+ARTICLE 51 l=come -13
weights close l=door 96 l=semiconductor 18 l=the 71 ll=at 71 ll=freescale 18 ll=the 131
weights close ll=to 51 near=come -13 near=day 13 near=door 100 near=nxp 18 past=0+. 19
weights close past=0+NAME 18 past=1+ARTICLE 128 r=. 16 r=at 34 r=merger 18 r=of 42
weights close r=to -49 verb=.+NAME 18 verb=TO+ARTICLE 51
weights combine L=- 59 L=AND -20 L=NAME 36 LL=-er+AND -22 LL=ARTICLE+- 23 LL=NAME+NAME 11
weights combine LR=AND+-er -22 R=-er -15 R=TO 17 RR=-er+-ing -22 RR=TO+- 17 any 217
weights combine case=lower 219 head=- 59 head=AND -20 head=NAME 40 heads=-er+AND -22 heads=ARTICLE+- 23
weights combine heads=NAME+NAME 11 l=and -20 ll=swather -22 ll=the 34 near=corporation's -22 near=harvester -22
weights combine near=home -22 near=manufacturing -22 near=plants -22 near=swather -22 past=0+- 59 past=0+AND -20
weights combine r=harvester -22 r=to 17 verb=.+- 59 verb=.+NAME 44 verb=TO+AND -20
weights compact L=NAME -12 LL=AND+NAME -10 LR=NAME+ARTICLE -10 R=ARTICLE -10 RR=ARTICLE+HAVE -10 any -130
weights compact case=capital -13 head=NAME -12 heads=AND+NAME -10 l=sf -10 ll=and -10 near=display -10
weights compact near=optical -10 near=sizes -10 past=0+NAME -10 r=each -10 verb=.+NAME -11
weights compound L=-s -39 any -30 case=lower -21 head=-s -39 verb=.+-s -39
weights compress L=WAS 28 LL=-+WAS 28 LR=WAS+NAME 28 RR=NAME+NAME 29 any 216 case=lower 146
weights compress head=WAS 28 heads=-+WAS 28 l=was 28 ll=audience 28 near=attention 28 near=audience 28
weights compress near=wider 28 past=0+- 26 past=1+WAS 28 r=da 28 verb=WAS+WAS 28
weights conduct L=, 44 L=-ly -36 L=. 13 L=NAME 54 LL=-s+, 44 LL=.+. 13
weights conduct LL=AND+-ly -33 LL=ARTICLE+- 32 LL=HELP+NAME 10 LR=-+- 32 LR=-ly+. -36 R=- 30
weights conduct R=-al 22 R=-s 13 RR=-+, 32 any 84 case=first 13 head=, 44
weights conduct head=. 13 head=NAME 54 heads=,+AND -33 heads=-s+, 44 heads=.+. 13 heads=ARTICLE+- 32
weights conduct heads=HELP+NAME 10 l=, 44 l=. 13 l=choi 10 l=disorderly -36 l=museum 32
weights conduct ll=and -24 ll=the 31 ll=watch 10 near=arrest -33 near=coast 10 near=disorderly -36
weights conduct near=gathers 32 near=intoxication -33 near=materials 32 near=mesmerizing 10 near=museum 32 near=records 32
weights conduct near=research 116 near=resisting -33 near=staff 32 near=surveys 11 past=0+. 16 r=research 32
weights conduct verb=.+. 13 verb=TO+NAME 92
weights confines L=AND 12 L=NAME -17 LL=.+- 25 LL=AND+NAME -32 LL=ARTICLE+- -42 LR=NAME+ARTICLE -32
weights confines R=ARTICLE -14 RR=ARTICLE+- -25 RR=PREPOSITION+ARTICLE -80 RR=PREPOSITION+NAME 11 head=AND 12 head=NAME -17
weights confines heads=.+- 25 heads=AND+NAME -32 heads=ARTICLE+- -42 l=and 12 l=audrey 11 l=dance -30
weights confines l=whitlock -32 ll=. 24 ll=and -28 ll=the -44 near=audrey 11 near=dance -30
weights confines near=family -32 near=home -32 near=isheis -30 near=paosha -30 near=part -31 near=songs -30
weights confines near=whole -32 past=0+AND 12 past=0+NAME -17 r=in 11 r=the -14 r=with -30
weights confines verb=TO+NAME -32
weights conflict LL=AND+NAME 17 LR=NAME+-ly 17 R=-ly 17 RR=-ly+. 17 any -77 case=lower -32
weights conflict heads=AND+NAME 17 l=isil 17 ll=and 13 near=directly 17 r=directly 17
weights conglomerate L=-s -29 LR=-s+NAME -10 R=NAME -27 any -108 case=lower -106 head=-s -29
weights conglomerate past=1+-s -10 verb=.+-s -10
weights conjugate L=NAME -18 any -11 head=NAME -18 past=0+-s 32 past=0+NAME -18 verb=.+NAME -18
weights conscript LR=-ly+-s -13 any -61 case=lower -41 head=- -16 l=and 16 near=government 30
weights conscript near=training -11
weights console L=- -13 any -97 case=lower -76 head=- -13 ll=the -13
weights consort L=-s -11 LL=.+-s -11 LR=-s+NAME -11 R=NAME -49 RR=NAME+NAME -14 any -152
weights consort case=capital -28 case=lower -41 head=-s -11 heads=.+-s -11 l=queens -11 ll=. -13
weights consort near=queens -11 past=1+-s -11 r=anne -11 verb=.+-s -11
weights construct R=-s 65 any 140 case=lower 114 ll=, 35
weights consummate L=NAME 27 LL=AND+NAME 27 any 25 case=lower 25 head=NAME 29 heads=AND+NAME 28
weights consummate ll=and 33 past=0+NAME 28 verb=.+NAME 29
weights content L=- -30 L=BE 101 L=PREPOSITION 40 L=WAS 40 LL=-ed+PREPOSITION 44 LL=.+BE 14
weights content LL=HE+WAS 40 LR=BE+PREPOSITION 14 LR=PREPOSITION+AND 44 LR=WAS+TO 40 R=AND 43 R=TO 29
weights content RR=AND+-ss 44 RR=PREPOSITION+WH 14 RR=TO+- 40 any -27 head=- -30 head=BE 101
weights content head=PREPOSITION 40 head=WAS 40 heads=-ed+PREPOSITION 44 heads=.+BE 14 heads=HE+WAS 40 l=be 14
weights content l=was 40 l=with 44 ll=returned 44 ll=she 40 near=blessed 44 near=devotee 44
weights content near=happiness 44 near=returned 44 near=wait 40 past=0+- -14 past=0+BE 101 past=1+-s -49
weights content past=1+PREPOSITION 44 past=1+WAS 40 r=and 43 r=to 29 r=with 14 verb=-ed+PREPOSITION 44
weights content verb=BE+BE 101 verb=WAS+WAS 40
weights contest LL=TO+- 15 LR=-+NAME 14 R=NAME 14 RR=NAME+IF 15 heads=TO+- 15 l=re 15
weights contest ll=to 12 near=bottomley 15 near=boundary 15 near=changes 15 near=decided 15 near=re 15
weights contest r=eltham 15 verb=TO+- 15
weights contract L=-s -28 L=AND 10 LL=-+AND 10 LL=-ing+-s -14 LR=-s+THAT -14 LR=AND+WH 10
weights contract R=THAT -14 R=WH 10 RR=THAT+ARTICLE -14 RR=WH+-ing 10 any -30 case=lower -30
weights contract head=-s -26 head=AND 10 heads=-+AND 10 heads=-ing+-s -14 l=and 10 l=futures -28
weights contract ll=expand 10 ll=outstanding -14 near=customer -14 near=expand 10 near=foragers 10 near=futures -28
weights contract near=introduced 10 near=maintain -14 near=margin -14 near=minimum -14 near=neighboring 10 near=outstanding -14
weights contract near=removed 10 near=set -14 near=zones 10 past=0+-s -11 past=1+AND 10 r=that -14
weights contract r=when 10 verb=.+-s -11 verb=MODAL+AND 10
weights contracts L=-al 27 LL=.+-al 27 LR=-al+PREPOSITION 27 R=PREPOSITION 27 RR=PREPOSITION+ARTICLE 27 any 24
weights contracts case=lower 24 head=-al 27 heads=.+-al 27 l=metal 27 ll=. 24 near=metal 27
weights contracts past=0+-al 27 r=in 27 verb=.+-al 27
weights contrast any -78 case=lower -78
weights converse L=- 63 L=ARTICLE -14 L=NAME 48 L=NUMBER 33 LL=-+- 66 LL=-+AND 24
weights converse LL=ARTICLE+NUMBER 33 LR=NUMBER+. 33 R=PREPOSITION 137 RR=PREPOSITION+NAME 64 any 68 case=capital -45
weights converse case=lower 254 head=- 63 head=ARTICLE -14 head=NAME 48 head=NUMBER 33 heads=-+- 66
weights converse heads=-+AND 32 heads=ARTICLE+NUMBER 33 l=NUMBER 33 l=the -14 ll=the 33 near=head 33
weights converse past=0+NUMBER 33 r=in 62 verb=.+- 63 verb=.+NAME 54 verb=TO+NUMBER 33
weights convert L=- 16 L=. 20 L=NAME -64 LL=NAME+- 12 LL=NAME+. 11 LR=-+TO 12
weights convert LR=.+AND 11 R=AND 11 R=TO 38 RR=AND+- 11 any 174 case=first 20
weights convert case=lower 73 head=- 16 head=. 20 head=NAME -64 heads=NAME+- 12 heads=NAME+. 11
weights convert l=. 20 l=minority 12 ll=indonesians 12 ll=jews 11 near=houthis 11 near=leave 11
weights convert near=militants 11 near=minority 12 near=plants 13 past=0+- 16 past=0+. 20 past=1+NAME -86
weights convert r=or 11 r=to 38 verb=.+- 16 verb=.+. 20 verb=.+NAME -41
weights convict any -22 case=lower -15
weights coordinate L=AND 30 L=NAME 17 LR=,+, 15 LR=NAME+-s 31 R=, 15 R=- -25
weights coordinate RR=,+- 15 RR=-s+, 22 any 39 case=lower 62 head=AND 30 head=NAME 17
weights coordinate l=and 55 l=institutes 31 ll=facilitate 15 near=approved 15 near=conferences 31 near=expedite 19
weights coordinate near=facilitate 15 near=incorporated 15 near=infrastructure 15 near=projects 15 near=seminars 31 near=system -20
weights coordinate near=undertake 15 near=workshops 31 past=0+, -85 past=0+AND 20 past=0+NAME 35 past=1+, 15
weights coordinate r=, 15 r=conferences 31 r=system -21 verb=.+, -12 verb=.+AND 45 verb=.+NAME 17
weights correlate L=- 82 L=BE -10 L=NAME 46 LL=-s+BE -10 LR=-+PREPOSITION 23 LR=BE+PREPOSITION -10
weights correlate any 178 case=lower 246 head=- 91 head=BE -10 head=NAME 46 heads=-s+BE -10
weights correlate l=are -10 ll=conditions -10 near=age -10 near=conditions -10 near=lesser -10 near=medical -10
weights correlate past=0+- 16 past=0+BE -10 past=1+NAME 46 r=in -15 r=with 49 verb=-ed+NAME 46
weights correlate verb=.+- 16 verb=BE+BE -10
weights decrease L=, 17 L=AND 11 LL=AND+- 12 LR=,+- 17 R=- 58 RR=-+- 17
weights decrease any 123 case=lower 123 head=, 17 head=AND 11 heads=AND+- 12 l=, 17
weights decrease l=density 12 ll=and 12 near=air 11 near=altitude 12 near=atmosphere 12 near=density 12
weights decrease near=general 12 near=pressure 47 past=0+AND 11 r=in -25 r=with 13
weights defect L=- -35 L=-s -27 LL=-al+- -21 LL=-er+AND 48 LR=AND+. 48 R=. 20
weights defect RR=.+. 20 any -18 case=lower -15 head=- -35 head=-s -27 head=TO 26
weights defect heads=-al+- -21 heads=-er+AND 48 l=mass -27 l=or 48 ll=surrender 48 near=mass -27
weights defect near=refused 48 near=surrender 48 past=0+-s -27 past=1+- -21 r=. 20 verb=-ed+- -19
weights defect verb=TO+AND 48 verb=TO+TO 26
weights degenerate L=-s 136 R=AND 13 any 13 case=lower 16 head=-s 136 past=1+-s 75
weights degenerate r=and 14 verb=.+-s 47
weights delegate L=TO 12 R=TO -17 RR=TO+ARTICLE -16 any -77 case=lower -63 head=TO 12
weights delegate l=to 12 r=to -17 verb=TO+TO 12
weights deliberate LL=AND+NAME 12 LR=NAME+WHO 12 R=-ing -15 R=WHO 12 RR=WHO+-s 12 any -26
weights deliberate heads=AND+NAME 12 l=stryker 12 near=dean's 12 near=girls 12 r=which 12
weights desert L=TO -42 LL=-+TO -42 LR=TO+ARTICLE -42 R=ARTICLE -42 RR=ARTICLE+NAME -42 any -157
weights desert case=lower -123 head=TO -42 heads=-+TO -42 l=to -42 ll=garrison -42 near=garrison -42
weights desert near=insurrection -42 near=join -42 near=managed -42 near=persuade -42 past=1+TO -42 r=the -42
weights desert verb=TO+TO -42
weights deviate LR=-+PREPOSITION 40 R=PREPOSITION 155 any 172 case=lower 172 ll=to 18 r=from 148
weights deviate verb=-ed+- 40 verb=.+- -18
weights diagnoses L=, 16 L=- -19 LL=-s+, 11 LL=ADJECTIVE+- -20 LR=,+AND 11 LR=-+- -15
weights diagnoses R=NAME 35 RR=-+. 21 RR=AND+-s 11 RR=NAME+PREPOSITION 35 any -79 case=lower -77
weights diagnoses head=, 16 head=- -19 heads=-s+, 11 heads=ADJECTIVE+- -20 l=, 16 l=false -21
weights diagnoses ll=describes 21 ll=detects 11 ll=several -21 near=books 21 near=breast -22 near=describes 18
weights diagnoses near=detects 11 near=development -19 near=false -21 near=fungi 21 near=mitigates 11 near=patient -58
weights diagnoses near=saved -19 near=security 11 near=series 20 past=0+, 16 past=1+- -56 r=fungi 21
weights diagnoses verb=.+, 11 verb=.+- -11
weights diffuse LL=TO+- 19 LR=-+NAME 19 LR=AND+. 24 R=NAME 19 R=PREPOSITION 38 R=TO 28
weights diffuse RR=-s+OF 20 RR=NAME+- 19 any 41 case=lower 100 heads=TO+- 19 l=and -37
weights diffuse l=measure 19 l=or 22 ll=membranes 33 ll=recognise 20 ll=to 19 near=able 20
weights diffuse near=behaviour 20 near=cell 40 near=challenging 20 near=efficiently 33 near=emission 19 near=episodes 20
weights diffuse near=instrument 19 near=measure 19 near=membranes 46 near=prevention 20 near=ray 19 near=recognise 20
weights diffuse near=secondary 20 near=strategy 42 near=traverse 33 near=used 20 r=episodes 20 r=to 28
weights diffuse r=x 19 verb=BE+AND -13 verb=TO+AND 21
weights discard L=AND 50 LL=-al+- 29 LL=-s+ARTICLE 17 LL=ARTICLE+- -21 LR=-+IF 29 LR=ARTICLE+NUMBER 17
weights discard R=IF 29 R=NUMBER 22 RR=-+. 33 RR=IF+NAME 29 RR=NUMBER+- 22 any 196
weights discard case=capital 16 case=lower 98 head=AND 50 heads=-al+- 29 heads=-s+ARTICLE 17 heads=ARTICLE+- -21
weights discard l=album 29 l=and 16 l=each 17 ll=dealers 17 ll=digital 29 ll=the -21
weights discard near=album 29 near=crib 17 near=cursed 29 near=dealers 17 near=digital 29 near=draw 58
weights discard near=exclusive 29 near=hand 10 near=non 17 near=pay 29 near=released 29 past=1+- 29
weights discard past=1+AND 38 r=NUMBER 22 r=once 29 verb=-ed+- 29 verb=.+ARTICLE 12
weights discharge L=AND 37 LL=NAME+NAME 12 LR=NAME+TO 27 R=TO 36 RR=TO+ARTICLE 36 any -39
weights discharge head=AND 37 heads=NAME+NAME 12 l=and 65 l=lek 27 ll=nederrijn 27 near=branches 27
weights discharge near=former 27 r=from -27 r=to 36
weights discount L=TO -67 LL=PARTICLE+AND 29 LR=AND+-s 20 R=- -19 RR=-s+. -28 RR=-s+OF 29
weights discount any -161 case=lower -81 head=TO -67 heads=PARTICLE+AND 29 l=or 27 l=to -67
weights discount ll=out 29 near=civic 29 near=freedom 29 near=practices 29 near=rule 29 near=stores -13
weights discount r=practices 29 verb=DO+AND 29 verb=TO+TO -67
weights document R=-s 38 ll=the -38
weights dove L=, -22 L=- -65 LL=-+, -13 LL=-+-ly 16 LL=-+NAME 29 LR=-ly+, 16
weights dove LR=NAME+AND 29 R=PREPOSITION 30 RR=,+-ly 16 RR=PREPOSITION+ARTICLE 37 any -180 case=capital -21
weights dove case=lower -78 head=, -22 heads=-+, -13 heads=-+NAME 29 l=, -22 l=diggs 29
weights dove l=quickly 16 ll=shelton 29 ll=sub 16 ll=the -66 near=bird -33 near=caught 29
weights dove near=haden's 29 near=pass 29 near=probably 16 near=quickly 16 near=shelton 29 near=sighting 16
weights dove near=tailed -15 near=unknown 16 past=0+, -13 r=for 63 verb=.+NAME 21
weights duplicate L=-ly 12 L=-s -11 LL=VERY+-ly 12 LR=-ly+- 12 LR=-s+-s -16 LR=TO+-er -14
weights duplicate R=-er -14 R=-s -53 RR=-er+-s -14 any -48 case=lower -67 head=-s -11
weights duplicate head=VERY 12 heads=THAT+VERY 12 l=closely 12 ll=due -14 ll=most 12 near=closely 12
weights duplicate near=due -14 near=efficient 12 near=existing -14 near=going 12 near=light 12 near=nature 12
weights duplicate near=player -14 near=profiles -14 near=spectrums 12 past=0+VERY 12 r=nature 12 r=player -14
weights duplicate verb=.+VERY 12
weights elaborate any -22 case=lower -19
weights entrance any -92 case=lower -92 ll=the -13
weights escort R=- -44 any -27
weights estimate L=NAME 40 LL=ADJECTIVE+-s -22 LR=-s+-s -22 LR=NAME+THAT 12 R=-s -25 R=NUMBER 40
weights estimate R=PREPOSITION 14 R=THAT 50 RR=-s+OF -22 RR=PREPOSITION+NUMBER 26 RR=THAT+PREPOSITION 15 any 21
weights estimate case=lower 46 head=NAME 40 heads=ADJECTIVE+-s -22 ll=other -22 near=congregations -22 near=upwards -22
weights estimate past=1+NAME 30 r=NUMBER 40 r=that 50 r=upwards -22 verb=.+NAME 57
weights excuse L=TO -22 LL=HAVE+TO -62 LR=TO+HIM -61 RR=HIM+IF -62 case=capital 87 case=lower -104
weights excuse head=TO -22 heads=HAVE+TO -62 l=to -22 ll=had -62 near=invited -62 near=wife -62
weights excuse past=1+TO -27 r=himself -62 r=me 95 verb=TO+TO -22
weights expatriate any -117 case=lower -103
weights exploit R=- 34 any 87 case=lower 87 near=various 16
weights export L=, -13 L=-s -35 L=BE 39 LL=-+TO -12 LL=-ed+TO 18 LL=NAME+BE 39
weights export LR=AND+PREPOSITION 12 LR=BE+TO 39 LR=TO+BE -16 R=BE -16 R=TO 44 RR=BE+-ed -16
weights export RR=PREPOSITION+NAME 12 RR=TO+NAME 37 any -47 case=lower -31 head=, -13 head=-s -24
weights export head=BE 39 heads=-+TO -12 heads=-ed+TO 18 heads=NAME+BE 39 l=, -13 l=are 39
weights export ll=prior -16 ll=tiles 39 near=allows 23 near=create 12 near=definitions 12 near=editable 12
weights export near=excluded -16 near=mortalities -16 near=occur -16 near=prior -16 near=schema 12 near=skipper 12
weights export past=0+BE 39 r=are -16 r=to 44 verb=.+-s -24 verb=BE+BE 39 verb=TO+AND 12
weights expose L=PREPOSITION 15 LL=NAME+PREPOSITION 15 LR=PREPOSITION+NAME 15 R=NAME 111 RR=NAME+. 15 RR=NAME+NAME 14
weights expose any 221 case=capital 15 case=lower 125 head=PREPOSITION 15 heads=NAME+PREPOSITION 15 l=at 15
weights expose ll=rights 15 near=director 15 past=0+PREPOSITION 15 r=facts 15 verb=BE+PREPOSITION 15
weights extract L=- -27 LL=ARTICLE+NAME 25 LR=NAME+NAME 29 R=-s 11 R=NAME 26 RR=NAME+, 30
weights extract any 58 case=lower 42 head=- -27 heads=ARTICLE+NAME 25 l=seals 29 near=escaping 29
weights extract near=recovering 29 past=1+NAME 25 r=morales 29
weights fragment R=-s -14 any -35 case=lower -35
weights frequent RR=-s+. -22 any -19
weights graduate L=TO -35 R=- -103 R=PREPOSITION 35 RR=-+PREPOSITION -100 any -116 case=lower -28
weights graduate head=TO -35 l=to -35 near=school -11 r=from 20 r=school -13 verb=TO+TO -35
weights house any -95 case=lower -51 ll=at -19
weights impact L=ARTICLE -28 any -78 case=lower -71 head=ARTICLE -28
weights implant L=-s -34 any -58 case=lower -45 head=-s -34 near=others 20
weights implement any 125 case=lower 124
weights import L=AND -19 L=PREPOSITION 23 L=TO 13 LL=ADVERB+PREPOSITION 23 LR=PREPOSITION+- 23 RR=-+-s 34
weights import any -32 case=lower -25 head=AND -36 head=PREPOSITION 23 head=TO 28 heads=ADVERB+PREPOSITION 23
weights import l=and -19 l=than 23 l=to 13 ll=rather 23 near=local 23 near=materials 34
weights import near=possible 23 near=wherever 23 past=1+PREPOSITION 23 r=foreign 23 verb=TO+PREPOSITION 23 verb=TO+TO 28
weights incense L=TO -13 LL=-s+TO -13 LR=TO+-tion -13 R=-tion -14 RR=-tion+PREPOSITION -14 any -163
weights incense case=lower -137 head=TO -13 heads=-s+TO -13 l=to -13 ll=leads -13 near=authentic -13
weights incense near=commercialized -13 near=formulation -13 near=leads -13 near=makers -13 near=non -13 near=polluted -13
weights incense past=1+TO -13 r=formulation -13 verb=TO+TO -13
weights incline L=- 56 L=TO -15 LL=-s+TO -15 LL=OWNER+- 16 LR=-+, 27 LR=TO+NAME -15
weights incline R=, 23 R=NAME -34 R=TO 19 RR=,+ARTICLE 46 RR=NAME+NAME -17 RR=TO+-ss 26
weights incline case=capital -38 head=- 86 head=TO -15 heads=-s+TO -15 heads=OWNER+- 16 l=bit 47
weights incline l=men 26 l=to -15 ll=goes -15 ll=his 26 ll=the 33 near=bit 47
weights incline near=branches 47 near=enjoy 26 near=ft -16 near=funicular -15 near=horse's 47 near=incline -18
weights incline near=limbed 26 near=m -17 near=men 26 near=mouth 47 near=plumpness 26 near=slim 26
weights incline near=tapering 26 near=there -15 near=way 46 near=whichever 47 past=0+- 37 past=0+TO -15
weights incline r=, 23 r=jobu -15 r=to 19 verb=-ed+- 13 verb=TO+TO -15
weights increase R=- 174 RR=-+- 72 any 138 case=lower 73 near=natural 44
weights increment L=ADVERB 19 LL=-s+-s 27 LL=-tion+TO -34 LR=TO+PREPOSITION -34 RR=PREPOSITION+- -41 RR=PREPOSITION+NUMBER 39
weights increment any -75 heads=-s+-s 27 heads=-tion+TO -34 l=then 20 ll=operation -34 near=count -34
weights increment near=depth -34 near=operation -34 near=pass -34 near=set -34 near=shadows -34 near=stencil -34
weights increment past=0+-s 34 r=by 19 r=on -34 verb=.+-s 34
weights initiate L=AND 42 any 112 case=lower 113 head=AND 42 l=and 42
weights insert L=, 99 L=BE 18 L=NAME -47 LL=-+AND 16 LL=-ing+, 12 LL=-s+BE 81
weights insert LL=-tion+PREPOSITION 13 LL=NAME+NAME -19 LR=,+-s 12 LR=PREPOSITION+NAME 13 R=, 42 R=AND 84
weights insert RR=,+- 29 RR=-s+, 12 RR=NAME+PREPOSITION 15 any 209 case=capital 182 head=, 102
weights insert head=BE 18 head=NAME -47 heads=-+AND 16 heads=-ing+, 12 heads=-s+BE 81 heads=-tion+PREPOSITION 13
weights insert heads=NAME+NAME -19 l=, 99 l=and 44 l=are 81 l=for 13 ll=enameling 12
weights insert ll=function 13 near=coins 12 near=decorated 12 near=delete 12 near=drops 13 near=enameling 12
weights insert near=function 13 near=lead 12 near=metalwork 12 near=ornamental 12 near=points -63 near=statements 64
weights insert near=weights 12 past=0+AND 16 past=0+NAME -47 past=0+PREPOSITION 13 past=1+, 13 r=, 42
weights insert r=coins 12 r=picture 13 r=points -63 verb=-ed+, 12 verb=.+AND 73 verb=.+NAME -47
weights insert verb=.+PREPOSITION 13 verb=BE+BE 18
weights instrument any -80 case=lower -63
weights insult R=NAME 13 R=TO -46 r=to -46
weights interchange any -137 case=lower -112
weights intimate L=AND -24 R=PREPOSITION -12 any -86 case=lower -52 head=AND -24 past=0+AND -22
weights intimate r=with -12 verb=TO+AND -12
weights intrigue L=AND -18 LL=-s+TO -15 LR=TO+, -15 R=, -49 RR=,+THIS -15 any -70
weights intrigue case=lower -66 head=AND -19 heads=-s+TO -15 l=and -18 ll=comes -15 near=comes -15
weights intrigue near=guys -20 near=outtrigue -15 near=way -15 past=0+TO -15 past=1+AND -16 r=, -49
weights invalid L=, 29 L=ADVERB -57 L=ARTICLE 160 L=BE -23 L=OWNER 81 L=SEEM -21
weights invalid L=THIS 37 L=TO 12 LL=-+, 29 LL=-+OWNER 81 LL=-ing+ARTICLE -17 LL=-s+TO 12
weights invalid LL=.+THIS 37 LL=ARTICLE+- 18 LL=ARTICLE+-ed 45 LL=ARTICLE+ADVERB -12 LL=SEEM+ARTICLE 50 LL=WAS+-ed -16
weights invalid LL=WAS+ARTICLE 51 LR=,+-er 29 LR=-+. 18 LR=-ed+, 27 LR=ARTICLE+- -161 LR=ARTICLE+. 186
weights invalid LR=ARTICLE+PREPOSITION 123 LR=OWNER+- 15 LR=THIS+BE 37 LR=TO+NAME 12 R=- -101 R=-er 54
weights invalid R=-s -125 R=BE 37 R=PREPOSITION 37 RR=,+BUT 45 RR=-+, -42 RR=-+- -38
weights invalid RR=-+PARTICLE 15 RR=-er+. 54 RR=BE+ARTICLE 37 RR=NAME+-ed -26 RR=NAME+NAME 12 RR=PREPOSITION+ARTICLE 22
weights invalid any -82 case=capital 81 case=lower -244 head=, 29 head=ARTICLE 67 head=BE -23
weights invalid head=OWNER 81 head=SEEM -21 head=THIS 37 head=TO 12 head=WAS -30 heads=-+, 29
weights invalid heads=-+OWNER 81 heads=-ing+ARTICLE -17 heads=-s+TO 12 heads=.+THIS 37 heads=ARTICLE+-ed 45 heads=SEEM+ARTICLE 50
weights invalid heads=WAS+-ed -16 heads=WAS+ARTICLE 51 l=, 29 l=an 160 l=confirmed 45 l=his 15
weights invalid l=now -12 l=permanent 74 l=this 37 l=to 12 ll=a 123 ll=for -35
weights invalid ll=services 12 ll=transport 15 ll=wealthy 29 near=book -26 near=booksellers -26 near=built 15
weights invalid near=cause 29 near=city 15 near=confirmed 45 near=continued 45 near=crew's 37 near=death 29
weights invalid near=declared -65 near=died 13 near=display -26 near=employer 29 near=henceforth 45 near=institution 74
weights invalid near=issued -26 near=life 15 near=mental 74 near=permanent 74 near=pilot 37 near=prominent 12
weights invalid near=publisher -26 near=record -26 near=rendered 60 near=report -15 near=rickshaw 15 near=services 12
weights invalid near=transport 15 near=wealthy 29 near=wife 15 near=work 45 near=wounded 37 near=years 25
weights invalid past=0+ARTICLE 37 past=1+, 29 past=1+OWNER 81 past=1+THIS 37 past=1+TO 12 past=1+WAS -30
weights invalid r=employer 29 r=is 37 r=isbn -26 r=soldiers 12 r=wife 15 verb=-ed+, 29
weights invalid verb=.+THIS 37 verb=BE+BE -23 verb=TO+- 22 verb=TO+OWNER 81 verb=TO+TO 12 verb=WAS+ARTICLE 83
weights invalid verb=WAS+WAS -30
weights invert L=. 14 L=PREPOSITION 32 LL=-+. 13 LL=-ed+ARTICLE 40 LL=PARTICLE+PREPOSITION 32 LR=ARTICLE+- 19
weights invert LR=PREPOSITION+-s 32 R=-s 68 RR=-+IF 40 RR=-s+. 30 any 215 case=first 14
weights invert case=lower 34 head=. 14 head=PREPOSITION 32 heads=-+. 13 heads=-ed+ARTICLE 40 heads=PARTICLE+PREPOSITION 32
weights invert l=. 14 l=into 32 ll=down 32 ll=introduced 40 ll=more 42 ll=the -14
weights invert near=breaks 32 near=feature 40 near=introduced 40 near=know 40 near=portion 32 near=produces -23
weights invert near=released 40 near=sucrose 28 near=sugar -116 near=users 40 past=0+. 14 past=0+PREPOSITION 32
weights invert past=1+ARTICLE 36 r=feature 40 r=sugar -116 verb=-ed+ARTICLE 38 verb=.+. 14 verb=.+PREPOSITION 32
weights invite L=, 50 LL=-+-s -11 LL=-s+, 50 LR=-s+TO -31 R=-ed 31 R=-s 13
weights invite R=ADVERB -19 R=TO -59 RR=-ed+- 24 RR=TO+ADJECTIVE -31 any 206 case=lower 35
weights invite head=, 50 heads=-+-s -11 heads=-s+, 50 l=, 50 l=wins -31 ll=aust -31
weights invite near=aust -31 near=summit -31 near=wins -31 near=year's -31 r=only -19 r=to -59
weights invite verb=.+, 50
weights isolate L=AND 29 LL=-+AND 39 any 61 case=lower 61 head=AND 29 heads=-+AND 39
weights isolate l=and 39 verb=TO+AND 36
weights jesus L=- 13 L=-er 43 L=OF -18 LL=MODAL+- 66 LL=PREPOSITION+-er 43 LR=-+NAME 44
weights jesus LR=-er+NAME 43 RR=NAME+PREPOSITION 40 any -281 case=capital -195 head=- 13 head=-er 43
weights jesus head=OF -18 heads=MODAL+- 66 heads=PREPOSITION+-er 43 l=fight 66 l=newcomer 43 l=of -18
weights jesus ll=. -32 ll=will 66 ll=with 43 near=championship 66 near=election 43 near=fight 32
weights jesus near=newcomer 43 near=re 43 near=successfully 43 near=unopposed 43 past=0+- 52 past=1+-er 43
weights jesus r=christ -31 r=gurrola 66 r=rubalcava 43 verb=MODAL+- 48 verb=PAST+-er 43
weights job L=. -11 L=NAME -15 LL=.+. -11 LL=ARTICLE+NAME -13 LR=.+- -11 LR=NAME+-s -12
weights job R=- -18 R=-s -14 RR=-+. -12 RR=-s+ARTICLE -12 any -174 case=first -11
weights job case=lower -25 head=. -11 head=NAME -15 heads=.+. -11 heads=ARTICLE+NAME -13 l=. -11
weights job l=impossible -12 ll=. -13 ll=an -15 near=difficulties -12 near=done -11 near=film -12
weights job near=manager's -12 near=reflects -12 near=title -12 past=0+. -11 past=0+NAME -12 r=done -11
weights job r=reflects -12 verb=.+. -11 verb=.+NAME -14
weights laminate any -87 case=lower -80
weights lead L=, -21 L=- 50 L=-ed 36 L=AND -16 L=ARTICLE 204 L=IF -45
weights lead L=NUMBER 36 L=OF -69 L=OWNER 143 L=PAST -18 L=PREPOSITION -19 L=THIS -12
weights lead LL=-+, -21 LL=-+AND -36 LL=-+OWNER 36 LL=-+THIS -12 LL=.+ARTICLE -61 LL=ARTICLE+- 19
weights lead LL=ARTICLE+ADJECTIVE 37 LL=NAME+PREPOSITION 37 LL=PREPOSITION+ARTICLE 100 LL=PREPOSITION+NAME 32 LL=WAS+- -19 LL=WE+PAST -18
weights lead LR=,+-s -21 LR=.+PREPOSITION 62 LR=ADJECTIVE+. 29 LR=AND+. -36 LR=ARTICLE+. 86 LR=NAME+NAME 32
weights lead LR=OWNER+. 36 LR=PAST+PREPOSITION -18 LR=PREPOSITION+-s 37 LR=PREPOSITION+. -36 LR=THIS+-s -12 R=-er 38
weights lead R=-ing -54 R=-s 56 R=. 19 R=BE -52 R=NAME 33 R=PREPOSITION 58
weights lead R=TO 46 RR=-+, 106 RR=-+- -135 RR=-+PREPOSITION 50 RR=-s+. 21 RR=-s+TO -21
weights lead RR=.+. 19 RR=NAME+PREPOSITION 32 RR=PREPOSITION+. 62 any 312 case=capital 21 case=lower 250
weights lead head=, -21 head=- 50 head=-ed 36 head=AND -16 head=ARTICLE 204 head=IF -45
weights lead head=NUMBER 36 head=OF -69 head=OWNER 143 head=PAST -18 head=PREPOSITION -19 head=THIS -12
weights lead heads=-+, -21 heads=-+AND -36 heads=-+OWNER 36 heads=-+THIS -12 heads=.+ARTICLE -61 heads=ARTICLE+- 19
weights lead heads=ARTICLE+ADJECTIVE 37 heads=NAME+PREPOSITION 37 heads=PREPOSITION+ARTICLE 100 heads=PREPOSITION+NAME 32 heads=WAS+- -19 heads=WE+PAST -18
weights lead l=, -21 l=NUMBER 36 l=and -16 l=best 32 l=both -12 l=found -18
weights lead l=his 39 l=immediate 15 l=in 13 l=new 29 l=of -69 l=pencil -43
weights lead l=point 20 l=solid -19 l=the 157 l=with -20 ll=. -55 ll=a 29
weights lead ll=an 15 ll=for 32 ll=group -21 ll=on 73 ll=the 62 ll=they -18
weights lead ll=tin -36 ll=used -12 ll=was -10 near=bond -21 near=broke -43 near=bullet -19
weights lead near=burst -48 near=common -25 near=constructed -14 near=copper -71 near=dog 50 near=feature 29
weights lead near=feet -30 near=film 46 near=grid 15 near=group -21 near=immediate 15 near=lighter -21
weights lead near=members -21 near=nominated 32 near=paint -44 near=pellets -12 near=pencil -43 near=pipe -48
weights lead near=point 20 near=police 29 near=por 32 near=rejoined 31 near=role 34 near=roles 39
weights lead near=singer 11 near=single 36 near=slings -12 near=sold -36 near=solid -19 near=stones -12
weights lead near=stormed 15 near=tends -21 near=tin -36 near=used -26 near=vocalist 54 near=vocals 22
weights lead near=water -18 near=win 31 near=work 33 past=0+, -21 past=0+. -38 past=0+ADJECTIVE 37
weights lead past=0+AND -36 past=0+ARTICLE 45 past=0+OWNER 36 past=1+- 69 past=1+-ed 36 past=1+. 17
weights lead past=1+ARTICLE 78 past=1+OWNER 26 past=1+PAST -18 past=1+PREPOSITION -26 past=1+THIS -12 r=. 19
weights lead r=actress 32 r=broke -43 r=in -12 r=is -33 r=on 71 r=pellets -12
weights lead r=pipe -48 r=role 22 r=roles 39 r=singer 11 r=single 36 r=tends -21
weights lead r=to 46 r=vocalist 54 r=vocals 22 verb=-ed+- 37 verb=-ed+-ed 36 verb=-ed+NAME 21
weights lead verb=-ed+PREPOSITION -26 verb=.+, -21 verb=.+AND -36 verb=.+OWNER 62 verb=.+THIS -12 verb=HAVE+ADJECTIVE 29
weights lead verb=PAST+PAST -18
weights learned L=ARTICLE 70 L=NAME 15 L=VERY -23 L=WAS -41 LL=ARTICLE+VERY -23 LL=HE+WAS -41
weights learned LL=OF+ARTICLE 12 LR=ARTICLE+-s 12 LR=VERY+-s -23 LR=WAS+PREPOSITION -41 R=PREPOSITION -13 RR=-+-er 53
weights learned RR=-+. -81 RR=-s+AND 12 RR=-s+OF -23 RR=NAME+. -16 RR=PREPOSITION+NUMBER -41 any 181
weights learned case=lower 140 head=ARTICLE 70 head=NAME 27 head=VERY -23 head=WAS -37 heads=ARTICLE+VERY -23
weights learned heads=HE+WAS -41 heads=OF+ARTICLE 12 l=most -23 l=the 12 l=was -41 ll=he -40
weights learned ll=of 42 near=accordingly 12 near=advice 12 near=avails 12 near=boasted -41 near=different -41
weights learned near=king 12 near=languages -41 near=law 13 near=maintains 12 near=member 53 near=monarchs -23
weights learned near=order 12 near=poets -41 near=society 73 near=woman -81 past=1+- 39 past=1+VERY -23
weights learned past=1+WAS -37 r=in -31 r=monarchs -23 r=society 73 r=woman -81 verb=.+ARTICLE 12
weights learned verb=WAS+VERY -23 verb=WAS+WAS -37
weights live L=AND 17 L=NAME 10 LL=-+-s -41 LL=.+. 22 LL=ADJECTIVE+- 27 LL=ARTICLE+-s 21
weights live LL=NAME+AND 25 LR=-+- 13 LR=.+AND 38 R=- 28 R=-ic -38 R=-s -79
weights live R=AND 55 RR=-+. 21 RR=-+PARTICLE 10 RR=AND+MODAL 38 any 129 case=lower 137
weights live head=AND 17 head=NAME 12 heads=-+-s -41 heads=.+. 22 heads=ADJECTIVE+- 27 heads=ARTICLE+-s 21
weights live heads=NAME+AND 25 l=and 17 l=goes -11 l=others 10 l=people 27 ll=. 58
weights live ll=many 27 ll=site -11 ll=thailand 25 ll=the 51 near=alone 27 near=born 25
weights live near=far 10 near=goes -11 near=live 40 near=local -25 near=music -38 near=others 10
weights live near=people 39 near=site -11 near=there 25 past=0+. 22 past=1+AND 44 r=alone 27
weights live r=and 55 r=far 10 r=in 178 r=music -38 r=on -18 r=there 25
weights live r=today -11 verb=.+- 74 verb=.+NAME 28
weights lives L=-s -19 L=NAME 36 L=NUMBER -29 L=OWNER -13 LL=-ly+NUMBER 73 LL=NAME+. 24
weights lives LL=WH+NAME 12 LR=-+. -46 LR=-+PREPOSITION 19 LR=.+. 24 LR=NAME+. 12 R=. 20
weights lives R=PREPOSITION 178 RR=.+. 20 RR=PREPOSITION+- 17 any 17 case=lower 56 head=-s -18
weights lives head=AND 15 head=NAME 39 head=NUMBER -29 head=OWNER -24 heads=-ly+NUMBER 73 heads=NAME+. 24
weights lives heads=WH+NAME 12 l=NUMBER -29 l=alice 12 ll=currently 73 ll=r 24 ll=their -92
weights lives ll=where 39 near=apartment 12 near=awarded -38 near=currently 101 near=lost -22 near=player -43
weights lives near=showing 12 near=sisters -53 past=0+-s -18 past=1+NAME 14 r=. 20 r=in 40
weights lives r=with 33 verb=.+- 26 verb=BE+NAME 12
weights mate LL=ARTICLE+- 18 LR=-+- 35 R=- 27 R=. -11 R=NAME -41 RR=-+- 72
weights mate RR=.+. -11 any -312 case=capital -32 case=lower -203 heads=ARTICLE+- 18 l=tea 72
weights mate ll=a 30 near=chew 72 near=coca 72 near=de 72 near=tea 72 r=. -11
weights mate r=de 72 verb=TO+- 42
weights minute L=- -56 L=ADJECTIVE -54 L=BE 58 L=NUMBER -115 L=OF 39 L=VERY 28
weights minute LL=-s+BE 58 LL=-s+OF 39 LL=ARTICLE+ADJECTIVE -54 LL=ARTICLE+NUMBER -44 LL=ARTICLE+VERY 28 LL=IT+PREPOSITION 16
weights minute LL=NUMBER+- -30 LR=ADJECTIVE+- -25 LR=ARTICLE+- 226 LR=BE+. 58 LR=NUMBER+- -75 LR=OF+- 39
weights minute LR=PREPOSITION+- 96 LR=VERY+- 28 R=- 313 R=NAME -43 R=OF -20 RR=-+. 48
weights minute RR=-+HE 28 RR=-+OF 111 RR=NAME+, -10 any -228 case=capital -30 case=lower -65
weights minute head=- -56 head=ADJECTIVE -54 head=BE 58 head=NUMBER -115 head=OF 39 head=VERY 28
weights minute heads=-s+BE 58 heads=-s+OF 39 heads=ARTICLE+ADJECTIVE -54 heads=ARTICLE+NUMBER -44 heads=ARTICLE+VERY 28 heads=IT+PREPOSITION 16
weights minute heads=NUMBER+- -30 l=NUMBER -115 l=are 58 l=most 28 l=of 39 ll=NUMBER -30
weights minute ll=a -19 ll=differences 58 ll=it 16 ll=the -21 near=described 16 near=detail 16
weights minute near=differences 58 near=dust 11 near=gastropod 34 near=marine 34 near=particle 11 near=sea 19
weights minute near=search 28 near=substitute -37 past=0+- -10 past=0+ADJECTIVE -30 past=0+BE 58 past=0+NUMBER -14
weights minute past=0+OF 39 past=1+NUMBER -20 past=1+PREPOSITION 34 past=1+VERY 28 r=detail 16 r=of -20
weights minute r=particle 11 r=search 28 verb=-ed+PREPOSITION 34 verb=.+ARTICLE -62 verb=.+VERY 28 verb=BE+BE 58
weights minute verb=BE+OF 39
weights misuse R=- 65 R=. -53 R=OF -26 RR=.+. -53 any -21 r=. -53
weights misuse r=of -26
weights mobile L=ARTICLE -12 L=NAME -86 LL=NAME+, 10 LL=NAME+AND 11 LR=,+, 10 LR=AND+-s 10
weights mobile LR=PREPOSITION+. -15 LR=PREPOSITION+PREPOSITION 27 R=-ed -47 R=NAME -138 R=PREPOSITION 26 RR=-s+OF 13
weights mobile RR=PREPOSITION+NUMBER 27 any -297 case=capital -196 head=ARTICLE -14 head=NAME -86 heads=NAME+, 10
weights mobile heads=NAME+AND 11 l=into -15 ll=. -119 ll=baldwin 13 ll=crossed -15 ll=decommissioned 27
weights mobile ll=livingston 10 near=bridge -15 near=counties 13 near=crossed -15 near=decommissioned 27 near=defend 10
weights mobile near=opened -15 near=toll -15 r=counties 13 r=on 27 verb=PAST+AND 13
weights moderate L=TO -26 LL=-+TO -16 LL=ADJECTIVE+TO -12 R=- -29 any -108 case=lower -100
weights moderate head=TO -26 heads=-+TO -16 heads=ADJECTIVE+TO -12 l=to -26 ll=low -19 verb=TO+TO -26
weights moped any -241 case=lower -207
weights mouth any -49 case=lower -45
weights nestle L=. 34 LL=.+. 17 R=NAME 17 RR=PREPOSITION+-s 17 any 86 case=capital 70
weights nestle case=first 34 case=lower -20 head=. 34 heads=.+. 17 l=. 34 l=buildings 17
weights nestle ll=. 27 ll=stone 63 near=buildings 12 near=mountain 63 near=rustic 63 near=side 63
weights nestle near=stone 63 near=terraces 63 r=in 17 verb=.+. 34
weights object any -39 case=lower -16
weights objects L=THING 19 LL=.+THING 19 LR=THING+. 19 R=. 14 RR=.+. 14 any 21
weights objects case=lower 21 head=THING 19 heads=.+THING 19 l=nobody 19 ll=. 26 past=0+THING 19
weights objects r=. 14 verb=.+THING 19
weights ornament L=AND -34 LL=-+AND -31 LR=AND+ARTICLE -28 R=ARTICLE -26 RR=ARTICLE+-s -28 any -90
weights ornament case=lower -87 head=AND -34 heads=-+AND -31 l=and -31 ll=support -28 near=complex -28
weights ornament near=dougong -28 near=sets -28 near=structures -28 near=support -28 past=0+AND -28 r=the -26
weights ornament verb=.+AND -29
weights overthrow L=- -30 L=MODAL -13 LL=-ss+- -16 LL=ARTICLE+MODAL -13 LR=-+ARTICLE -16 LR=MODAL+PREPOSITION -13
weights overthrow R=NAME 53 R=PREPOSITION -76 RR=ARTICLE+NAME -15 RR=NAME+NAME 41 RR=PREPOSITION+NUMBER -14 case=capital -13
weights overthrow case=lower 43 head=MODAL -13 heads=-ss+- -16 heads=ARTICLE+MODAL -13 l=may -13 l=military -16
weights overthrow ll=bloodless -16 near=aftermath -13 near=bloodless -16 near=deteriorated -13 near=military -16 near=power -16
weights overthrow near=seized -16 past=1+MODAL -13 r=in -17 verb=-ed+- -16 verb=MODAL+MODAL -13
weights pasty L=- 46 L=-s 24 L=ADVERB -22 L=ARTICLE 104 L=HAVE -33 L=NAME 150
weights pasty L=PREPOSITION 47 L=SEEM -18 L=VERY -57 LL=-+, -13 LL=-ed+, 29 LL=-ed+-ed -29
weights pasty LL=ADVERB+-s 24 LL=AND+-ed 18 LL=AND+ADVERB -22 LL=AND+SEEM -18 LL=ARTICLE+- 55 LL=BE+- -29
weights pasty LL=BE+ARTICLE 13 LL=HAVE+ARTICLE -16 LL=PREPOSITION+ARTICLE -36 LL=THIS+IF 18 LR=-+, -29 LR=-+. 16
weights pasty LR=-ed+, 18 LR=-ed+. -29 LR=-s+- 24 LR=ADVERB+. -22 LR=AND+. 24 LR=IF+AND 18
weights pasty LR=SEEM+PREPOSITION -18 LR=VERY+, -57 R=- -182 R=-ed 32 R=AND 12 R=PREPOSITION -11
weights pasty RR=,+- -82 RR=,+AND 65 RR=,+IF -29 RR=,+WHO 18 RR=-+. -117 RR=-+HELP -16
weights pasty RR=PREPOSITION+ARTICLE -18 any 74 case=capital 89 case=lower -35 head=- 46 head=-s 24
weights pasty head=AND -94 head=ARTICLE 104 head=HAVE -33 head=NAME 150 head=PREPOSITION 47 head=SEEM -18
weights pasty head=VERY -57 heads=-+, -13 heads=-ed+, 29 heads=-ed+-ed -29 heads=ADVERB+-s 24 heads=AND+-ed 18
weights pasty heads=AND+SEEM -18 heads=ARTICLE+- 55 heads=BE+- -29 heads=BE+ARTICLE 13 heads=HAVE+ARTICLE -16 heads=PREPOSITION+ARTICLE -36
weights pasty heads=THIS+IF 18 l=baked 18 l=celebrates 24 l=cornish 51 l=have -33 l=on 47
weights pasty l=rather -22 l=remains -18 l=somewhat -29 l=the 143 l=too -57 l=turned -29
weights pasty ll=a 33 ll=cooled -29 ll=flavored 29 ll=has -16 ll=into -11 ll=is -14
weights pasty ll=now 24 ll=pie 92 ll=such 18 ll=the 20 ll=tiny -17 ll=used -16
weights pasty ll=with -18 near=animal -16 near=baked 18 near=barm 37 near=bathed -16 near=best -29
weights pasty near=buttery 29 near=celebrates 24 near=century 26 near=chalk -16 near=chough 18 near=chutney -18
weights pasty near=colony -16 near=consistency -12 near=cooled -29 near=creamy 29 near=creatures -17 near=crispy -18
weights pasty near=day 24 near=fat -16 near=flavored 29 near=flesh -29 near=fried 18 near=half 18
weights pasty near=inside -18 near=instead 24 near=lava -81 near=liquid -29 near=mealworm -17 near=milky -29
weights pasty near=moon 18 near=morvah 24 near=outside -18 near=particularly 13 near=pie 96 near=preparations -18
weights pasty near=products -92 near=related 18 near=rich 29 near=room -36 near=sarmasamosa 18 near=semi -36
weights pasty near=skin -97 near=slowly -17 near=smooth -16 near=soap -72 near=solid -36 near=somewhat -36
weights pasty near=spicy 29 near=spoo -17 near=state -36 near=surface -16 near=susceptible -36 near=tasty 29
weights pasty near=temperature -36 near=texture -23 near=th 26 near=tiny -17 near=transforming -36 near=travel -17
weights pasty near=turned -29 near=used -104 near=varieties -29 near=words 18 past=0+-s 24 past=0+AND -31
weights pasty past=0+NAME 10 past=1+ARTICLE 71 past=1+NAME 58 past=1+PREPOSITION 47 past=1+SEEM -18 r=barm 37
weights pasty r=consistency -18 r=day 24 r=on -18 r=soap -72 r=texture -23 verb=.+- 72
weights pasty verb=.+-s 24 verb=.+ARTICLE 168 verb=.+NAME 11 verb=BE+- -29 verb=BE+AND -30 verb=BE+ARTICLE 13
weights pasty verb=BE+SEEM -18 verb=HAVE+ARTICLE -16 verb=HAVE+HAVE -33 verb=TO+IF 18
weights perfect R=PREPOSITION -22 any -35 case=lower -25
weights perfume any -62 case=lower -23
weights permit L=- -15 L=-s 81 any 33 case=lower 34 head=- -15 head=-s 83
weights permit ll=and 37 past=1+-s 62
weights permits LL=IF+- 12 LR=-+, 12 R=, 12 RR=,+WE 12 heads=IF+- 12 l=time 12
weights permits ll=if 12 near=stop 12 near=time 12 r=, 12
weights pervert L=, -19 L=- 30 LL=ARTICLE+- 42 LR=-+BE 57 R=, -40 R=BE 54
weights pervert RR=BE+VERY 57 head=, -19 head=- 30 heads=ARTICLE+- 42 l=, -19 l=verb 57
weights pervert ll=the 54 near=narrow 57 near=reference 57 near=verb 57 past=1+- 31 r=, -40
weights pervert r=is 54 verb=.+- 57
weights pigment L=-s -19 R=- -15 any -132 case=lower -129 head=-s -19 verb=.+-s -19
weights polish LR=.+- 40 LR=.+OWNER -48 R=- 72 R=OWNER -48 RR=OWNER+-s -48 any 106
weights polish case=capital 88 near=shoes -48 r=your -48
weights postulate L=-s 63 L=NAME -20 head=-s 63 head=NAME -20 past=0+-s 11 verb=.+-s 63
weights precipitate L=-s 25 LR=-s+. 11 R=PREPOSITION 64 any 73 case=lower 125 head=-s 25
weights precipitate l=metals 11 ll=and 14 near=barium 81 near=metals 84 near=produces -34 past=1+AND 88
weights precipitate r=in 11 verb=-ed+AND 88
weights predicate L=TO -10 LL=-er+TO -10 LR=TO+-ic -10 R=-ic -63 RR=-ic+PREPOSITION -10 any -136
weights predicate case=lower -136 head=TO -10 heads=-er+TO -10 l=to -10 ll=refer -10 near=authors -10
weights predicate near=emphasize -10 near=extension -14 near=identity -10 near=logic -63 near=refer -10 past=0+TO -10
weights predicate r=logic -63 verb=TO+TO -10
weights present L=-s -32 L=NUMBER 25 LL=,+AND 14 LL=NAME+NUMBER 29 LR=-s+PREPOSITION -32 LR=AND+ARTICLE 14
weights present LR=NUMBER+- 29 R=PREPOSITION -16 RR=-+-s 29 RR=PREPOSITION+ARTICLE -48 any -47 case=lower -46
weights present head=NUMBER 25 heads=,+AND 14 heads=NAME+NUMBER 29 l=NUMBER 25 ll=, 11 ll=nintendo 29
weights present near=advantages 29 near=brasses 14 near=challenges 29 near=characteristics 29 near=details 14 near=distinct 30
weights present near=numerous 14 near=potential 29 near=programming 29 near=remarkable 14 near=unique 29 near=variety 14
weights present past=0+NUMBER 29 r=in -39 r=unique 29 verb=.+NUMBER 25 verb=BE+AND 14
weights produce L=, 12 L=-ive 25 L=NAME 45 LL=-+AND -17 LL=-s+, 12 LL=-tion+AND 36
weights produce LL=NUMBER+-s -24 LL=TO+-ive 25 LR=,+-s 12 LR=-ive+. 25 LR=-s+, -24 LR=AND+PREPOSITION -21
weights produce R=, -22 R=-s 125 R=. 17 R=PREPOSITION -21 RR=,+-ly -24 RR=-s+. 15
weights produce RR=.+. 17 RR=PREPOSITION+ARTICLE -21 any 151 case=lower 151 head=, 12 head=-ive 25
weights produce head=NAME 45 heads=-+AND -17 heads=-s+, 12 heads=-tion+AND 36 heads=NUMBER+-s -24 heads=TO+-ive 25
weights produce l=, 12 l=executive 25 l=tonnes -24 ll=NUMBER -24 ll=milk -21 ll=or 17
weights produce ll=ovaries 12 near=buffalo -21 near=executive 25 near=farm -21 near=glands 12 near=milk -18
weights produce near=ovaries 12 near=produced -21 near=progestogens 12 near=respectively -24 near=testes 12 near=tonnes -24
weights produce past=0+, 12 past=1+-ive 25 r=, -22 r=. 17 r=from -21 r=progestogens 12
weights produce verb=-ed+-s -24 verb=.+, 12 verb=TO+-ive 25
weights progress L=-s 120 LL=-er+- 29 LL=ARTICLE+-s 12 LR=-+AND 29 LR=-s+. 40 LR=TO+PARTICLE -56
weights progress R=AND 18 R=PARTICLE -56 R=PREPOSITION -74 RR=AND+ARTICLE 29 RR=PARTICLE+- -56 head=-s 120
weights progress heads=-er+- 29 heads=ARTICLE+-s 12 l=group 29 ll=commitment -56 ll=qualifier 29 near=applauded -56
weights progress near=commitment -56 near=competition 47 near=group 29 near=party -56 near=qualifier 29 near=remainder 29
weights progress near=teams 29 past=0+-s 44 past=1+TO -36 r=and 18 r=over -56 verb=.+- 13
weights project R=NAME -36 any -79 case=capital -20
weights protest any -38 case=lower -34
weights ravel L=. 37 LL=.+. 20 any 139 case=capital 77 case=first 37 head=. 37
weights ravel heads=.+. 20 l=. 37 ll=. 25 verb=.+. 37
weights read L=-s -91 L=-tion -15 L=. -36 L=ADVERB 50 L=HIM -27 L=TO -21
weights read L=WAS 60 LL=,+AND 44 LL=-+-ly -11 LL=-+-tion -15 LL=-+BE -22 LL=-s+- -36
weights read LL=-s+NOT 22 LL=.+. -36 LL=.+YOU 20 LL=ARTICLE+- 93 LL=BE+-ly 25 LL=DO+HE -38
weights read LL=DO+NOT -21 LL=HAVE+-er -41 LL=HAVE+YOU 45 LL=IF+WE 46 LL=MODAL+BE 18 LL=MODAL+HIM -27
weights read LL=WH+WE -51 LR=-+VERY -30 LR=-ly+THIS -11 LR=-tion+PREPOSITION -15 LR=.+IT -18 LR=ADVERB+ARTICLE 43
weights read LR=ADVERB+IF -37 LR=AND+ADVERB 16 LR=AND+NAME 25 LR=BE+ADVERB -97 LR=HIM+IT -27 LR=NOT+ARTICLE 42
weights read LR=WE+- 11 LR=WE+-ly -72 LR=WE+ARTICLE -28 LR=WE+TO -56 LR=YOU+IT 21 R=- 87
weights read R=AND -26 R=ARTICLE -106 R=IT 89 R=NAME 66 R=OWNER 25 R=PREPOSITION 76
weights read R=THIS -35 R=TO -28 R=VERY -31 RR=-+. 31 RR=-+PREPOSITION 29 RR=-+THAT 11
weights read RR=-ly+, -72 RR=ADVERB+. -26 RR=ARTICLE+- -55 RR=ARTICLE+-er -22 RR=ARTICLE+-s 67 RR=ARTICLE+ADJECTIVE -30
weights read RR=IF+- -37 RR=IT+. -59 RR=NAME+NAME 62 RR=THIS+-s -11 RR=VERY+ADVERB -30 any -63
weights read case=first -36 head=-tion -15 head=. -101 head=BE 56 head=DO -21 head=HAVE 27
weights read head=HE 70 head=HIM -27 head=IT 29 head=MODAL -97 head=TO -21 head=WAS 64
weights read heads=,+AND 44 heads=-+-tion -15 heads=-s+- -36 heads=.+. -101 heads=.+IT 29 heads=.+YOU 20
weights read heads=ADJECTIVE+- -11 heads=ARTICLE+- 93 heads=DO+HE -38 heads=HAVE+-er -41 heads=HAVE+HE 12 heads=HAVE+YOU 45
weights read heads=IF+WE 46 heads=MODAL+BE 41 heads=MODAL+HIM -27 l=. -36 l=actually -11 l=adaptation -15
weights read l=also 48 l=always -44 l=be 29 l=better -41 l=i 71 l=me -27
weights read l=much 60 l=people -53 l=they -23 l=to -21 l=was 39 l=well 38
weights read ll=, 150 ll=. 16 ll=as 29 ll=audiobook -15 ll=did -116 ll=disk -26
weights read ll=have 53 ll=he 65 ll=her 66 ll=husband 13 ll=let -27 ll=parents 22
weights read ll=people -11 ll=there -43 ll=when -25 ll=written 85 near=actually -11 near=adaptation -15
weights read near=audiobook -15 near=author 48 near=available -15 near=bed -37 near=better -41 near=book 82
weights read near=children -56 near=day -32 near=days -38 near=diary 20 near=disk -26 near=file -108
weights read near=forget -56 near=glimpse -11 near=grew 46 near=hours -43 near=husband 13 near=laughed 33
weights read near=lines -37 near=lot -38 near=morning 56 near=news 34 near=observed 22 near=owls 11
weights read near=page 35 near=parents 22 near=people -146 near=publications -11 near=published 65 near=radcliffe's 13
weights read near=read 40 near=report 48 near=return -37 near=sign 54 near=sit -88 near=smell 11
weights read near=somewhere 11 near=takes -72 near=there -43 near=time -102 near=well 38 near=write -42
weights read near=written 169 near=year 75 past=0+-tion -15 past=0+. -37 past=0+BE 11 past=0+DO -10
weights read past=0+HIM -27 past=0+MODAL -80 past=0+WE -126 past=0+YOU -127 past=1+HE 45 past=1+WAS 64
weights read past=1+WE 121 past=1+YOU 63 r=again 16 r=before -37 r=epo 13 r=every -98
weights read r=it 89 r=less -30 r=my 20 r=only -97 r=somewhere 11 r=such -11
weights read r=to -28 verb=-ed+-s 22 verb=.+- 66 verb=.+-s -55 verb=.+. -101 verb=.+HE 23
weights read verb=.+IT 29 verb=BE+-tion -15 verb=BE+AND 85 verb=BE+BE 56 verb=DO+DO -21 verb=DO+HE -38
weights read verb=HAVE+-er -41 verb=HAVE+HAVE 27 verb=HAVE+HE 12 verb=HAVE+YOU 45 verb=MODAL+AND -96 verb=MODAL+HIM -27
weights read verb=MODAL+MODAL -97 verb=TO+AND -121 verb=TO+TO -21 verb=WAS+AND 13 verb=WAS+WAS 64
weights reading L=. -44 LL=.+. -44 any -52 case=capital 88 case=first -44 case=lower -92
weights reading head=. -44 heads=.+. -44 l=. -44 ll=. -49 verb=.+. -44
weights rebel LR=TO+PAST -11 R=. 25 R=PAST -14 RR=.+. 25 RR=PAST+NAME -11 any -44
weights rebel case=lower -28 ll=siege -11 near=force -11 near=proceeded -11 near=siege -11 r=. 25
weights rebel r=held -14
weights record L=- -17 L=-s 39 any -21 case=lower -50 head=- -17 head=-s 39
weights recount L=-'s 23 L=HER 23 LL=ADVERB+ARTICLE 52 LL=OF+HER 23 LL=PREPOSITION+-'s 24 LL=PREPOSITION+ARTICLE -11
weights recount LR=-'s+OF 24 LR=-s+PREPOSITION -27 LR=ARTICLE+OF 21 LR=HER+MODAL 23 R=- 77 R=MODAL 21
weights recount R=OF 98 R=PREPOSITION -62 RR=MODAL+NOT 23 RR=OF+ARTICLE 29 RR=OF+THIS 24 RR=PREPOSITION+- -27
weights recount any 83 case=lower 83 head=-'s 23 head=HER 23 heads=ADVERB+ARTICLE 52 heads=OF+HER 23
weights recount heads=PREPOSITION+-'s 24 heads=PREPOSITION+ARTICLE -11 l=her 23 l=requests -27 l=rupe's 24 l=the -28
weights recount ll=also 54 ll=in 105 ll=kloppenburg -27 ll=of 23 near=accuracy 23 near=author's 54
weights recount near=believes 24 near=disliking 54 near=injury 24 near=journey 54 near=kloppenburg -27 near=personal 54
weights recount near=recount -27 near=requests -27 near=rupe's 24 near=sick 23 near=state -29 near=verified 23
weights recount near=wins -27 past=1+-'s 24 past=1+HER 23 r=could 23 r=in -59 r=of 98
weights recount verb=.+-'s 24 verb=BE+ARTICLE 54 verb=WAS+HER 23
weights refund LL=-+TO -17 RR=-s+. -39 any -34 case=lower -31 heads=-+TO -17 ll=response -35
weights refund near=failure -35 near=poor -35 near=requests -36 near=response -35 near=service -35 r=requests -36
weights refuse L=AND -20 L=NAME 37 LL=ARTICLE+NAME 16 LR=AND+-tion -12 LR=NAME+, 12 R=, 18
weights refuse R=-tion -12 R=NAME 141 R=TO 190 RR=,+ARTICLE 12 RR=-tion+- -12 RR=TO+- 74
weights refuse any 243 case=capital 120 head=AND -20 head=NAME 37 heads=ARTICLE+NAME 16 l=and -28
weights refuse l=reunciates 12 ll=the 37 ll=vehicle -12 near=collection -12 near=ensues 12 near=fight 12
weights refuse near=include -12 near=names -12 near=technical -12 near=vehicle -12 near=waste -35 past=0+AND -20
weights refuse past=0+NAME 23 r=, 18 r=collection -12 r=resist 83 r=to 190 verb=.+NAME 20
weights reject LL=-ed+AND -12 R=- 26 R=ARTICLE 32 RR=-s+. -12 any 238 case=lower 171
weights reject heads=-ed+AND -12 ll=, 13 ll=overpacked -12 near=destroying -12 near=munitions -12 near=overpacked -12
weights reject near=use -12 past=1+NAME 10 r=munitions -12 r=the 13 verb=-ed+AND -12
weights rerelease any -50 case=lower -50
weights resume L=AND 13 L=NAME 44 LR=NAME+-ing 43 R=-ing 133 any 153 case=lower 149
weights resume head=AND 13 head=NAME 44 l=and 13 past=0+AND 13
weights retard L=- 12 LL=-+AND 30 LL=PREPOSITION+- 22 LR=-+, 22 LR=AND+-tion 15 LR=AND+. -28
weights retard R=, 22 R=- 168 R=-tion 23 R=. -32 RR=,+- 22 RR=.+. -32
weights retard any 95 case=lower 225 head=- 12 heads=-+AND 30 heads=PREPOSITION+- 22 l=and 75
weights retard l=or -20 l=technology 22 ll=from 22 near=byungshin -28 near=calling -31 near=flame 12
weights retard near=manufacturing 22 near=outdated 22 near=suffered 22 near=technologies 22 near=technology 22 near=term -13
weights retard r=, 22 r=. -32 verb=.+AND 55 verb=TO+AND -20
weights rodeo L=- 13 L=ARTICLE -26 L=NAME -53 LL=-s+PREPOSITION 58 LL=NAME+- 105 LR=-+WAS 15
weights rodeo LR=PREPOSITION+, 36 R=, 26 R=NAME -42 R=WAS 10 RR=,+NAME 58 RR=WAS+ARTICLE 15
weights rodeo any -329 case=capital -33 case=lower -179 head=- 13 head=ARTICLE -26 head=NAME -53
weights rodeo heads=-s+PREPOSITION 58 heads=NAME+- 105 l=del 105 l=in 29 ll=fuente 15 ll=relatives 58
weights rodeo near=annual -18 near=armed 15 near=del 105 near=encounter 15 near=joined 58 near=relatives 58
weights rodeo near=reportedly 58 past=1+- 29 r=, 26 r=was 10
weights row L=NAME -25 LL=PREPOSITION+ARTICLE -40 LL=WH+ARTICLE 99 LR=-+. 95 LR=ARTICLE+WE 99 R=OF -37
weights row R=WE 99 RR=WE+HELP 99 any -327 case=capital -63 case=lower -104 head=NAME -25
weights row heads=PREPOSITION+ARTICLE -40 heads=WH+ARTICLE 99 l=terrible 163 ll=. -24 ll=a 79 ll=in -34
weights row ll=the -44 ll=what 99 near=terrible 163 past=0+- 54 past=1+- -53 past=1+ARTICLE -29
weights row r=of -37 r=they 99 verb=HAVE+- 103
weights sake L=- 62 L=-'s -58 L=-ing 36 L=ADJECTIVE -91 LL=OWNER+ADJECTIVE -91 LL=PREPOSITION+-'s -58
weights sake LL=PREPOSITION+ARTICLE -52 LR=ARTICLE+OF -52 R=-s 78 R=OF -52 any 136 head=- 62
weights sake head=-'s -58 head=-ing 36 head=ADJECTIVE -91 heads=OWNER+ADJECTIVE -91 heads=PREPOSITION+-'s -58 heads=PREPOSITION+ARTICLE -52
weights sake l=own -91 l=the -52 ll=, 40 ll=for -399 ll=its -26 near=type 82
weights sake past=0+-ing 36 past=0+ADJECTIVE -11 past=1+- 15 r=of -52
weights separate L=TO 32 R=PREPOSITION -12 head=TO 32 l=to 32 r=from -12 verb=TO+TO 32
weights sow L=- 22 L=YOU 26 LL=MODAL+- 36 LL=THIS+- 16 LR=-+. 24 LR=AND+- 59
weights sow LR=AND+. -31 R=, 39 R=- 21 RR=,+- 63 RR=-s+. 33 RR=-s+HELP 16
weights sow RR=-s+WHO -11 any 122 case=lower 43 head=- 22 head=YOU 26 heads=MODAL+- 36
weights sow heads=THIS+- 16 l=regard 16 l=self 36 l=you 26 ll=hawkweeds 33 ll=plow 11
weights sow ll=sal -31 ll=sedges -11 ll=this 12 ll=will 36 near=areas -10 near=easily -11
weights sow near=environment 36 near=excellent 16 near=harvest 63 near=hawksbeards 33 near=hawkweeds 33 near=important -11
weights sow near=plant 36 near=plow 61 near=regard 16 near=reproduce -11 near=sacrificial 16 near=sal -31
weights sow near=sedges -11 near=self 36 near=thistles 16 past=0+- 99 past=1+AND 51 r=, 39
weights sow r=thistles 16 verb=-ed+AND 33 verb=.+- 43 verb=.+YOU 26 verb=BE+AND -11 verb=TO+AND -14
weights subject R=TO -37 any -180 case=lower -180 r=to -37
weights subordinate LR=.+THING 15 R=-s -18 R=THING 15 RR=THING+- 15 case=lower -52 near=above 15
weights subordinate near=decisions 15 near=else 15 past=0+. 15 r=everything 15
weights supplement L=. -25 L=TO 22 LL=NAME+. -25 LL=THIS+-s 10 LR=.+ARTICLE -25 R=ARTICLE -23
weights supplement RR=ARTICLE+. -25 any -46 case=first -25 head=. -25 head=TO 22 heads=NAME+. -25
weights supplement heads=THIS+-s 10 l=. -25 l=stations 10 l=to 22 ll=gazette -25 ll=these 10
weights supplement near=expand 10 near=stations 10 past=0+. -25 past=1+TO 13 r=no -25 verb=.+-s 11
weights supplement verb=.+. -25 verb=TO+TO 22
weights suspect LL=IF+ARTICLE 19 LR=ARTICLE+THAT 22 R=NAME 25 R=THAT 34 RR=THAT+NAME 24 any 16
weights suspect case=lower 61 heads=IF+ARTICLE 19 l=some 22 ll=though 22 near=incidents 22 near=involved 25
weights suspect near=occurred 22 r=that 34
weights syndicate any -57 case=lower -11
weights tear L=-al 29 L=AND 17 L=HER -50 L=OF 55 L=TO -33 LL=,+- 20
weights tear LL=-+, -20 LL=-+AND 17 LL=-+PREPOSITION 20 LL=-ed+ARTICLE 20 LL=-ed+TO -34 LL=AND+NAME -19
weights tear LL=ARTICLE+-al 52 LL=BE+ARTICLE 80 LL=IF+ARTICLE 27 LR=ARTICLE+. -45 LR=ARTICLE+BE 27 LR=ARTICLE+PREPOSITION 60
weights tear LR=NAME+-s -19 LR=PREPOSITION+YOU 20 LR=TO+- -34 R=- -177 R=-ed -21 R=. 26
weights tear R=BE 27 R=OF 147 R=PREPOSITION 191 R=YOU 21 RR=-+TO -40 RR=-s+NAME -19
weights tear RR=-s+PREPOSITION 42 RR=.+. 26 RR=BE+-ed 27 RR=OF+ARTICLE 30 RR=PREPOSITION+ARTICLE 58 RR=PREPOSITION+NAME 19
weights tear RR=YOU+PARTICLE 21 any 406 case=capital 71 case=lower 200 head=-al 29 head=AND 17
weights tear head=HER -50 head=OF 55 head=TO -33 heads=,+- 20 heads=-+, -20 heads=-+AND 17
weights tear heads=-+PREPOSITION 20 heads=-ed+ARTICLE 20 heads=-ed+TO -34 heads=AND+NAME -19 heads=ARTICLE+-al 52 heads=BE+ARTICLE 80
weights tear heads=IF+ARTICLE 27 l=acl 19 l=and 17 l=for 20 l=her -50 l=of 55
weights tear l=schirmer -19 l=to -33 ll=, 28 ll=a 160 ll=and -26 ll=clip 20
weights tear ll=if 27 ll=is 25 ll=mended 20 ll=resorted -34 ll=wet -13 ll=wiping -13
weights tear near=appeared 20 near=break -34 near=changes -19 near=clip 20 near=conjunctival -19 near=corneal -19
weights tear near=crowd -37 near=depends 27 near=detected 27 near=dress 20 near=drop -15 near=etc -13
weights tear near=eye -135 near=fabric 58 near=gas -122 near=hyperaemia -19 near=lies 57 near=ligament 58
weights tear near=material 57 near=meaning -13 near=mended 20 near=meniscus 15 near=police -68 near=prime 57
weights tear near=resorted -34 near=season 19 near=seen -19 near=shirt 71 near=tests -19 near=treatment 27
weights tear near=ultimately -34 near=video 20 near=watching -13 near=wet -13 near=wiping -13 near=words -13
weights tear past=1+-al 52 past=1+OF 55 past=1+TO -34 r=. 26 r=drop -15 r=etc -13
weights tear r=gas -125 r=in 139 r=is 27 r=of 147 r=tests -19 r=you 21
weights tear verb=-ed+NAME -19 verb=-ed+OF 59 verb=.+HER -50 verb=BE+ARTICLE 31 verb=TO+TO -33
weights transform L=, 39 L=NAME -30 LL=,+- 14 LL=-+, 39 LL=NAME+NAME 40 LR=-+AND 14
weights transform R=AND 85 R=PREPOSITION 15 RR=AND+- 42 any 68 case=lower 72 head=, 39
weights transform head=- 14 head=NAME -30 heads=,+- 14 heads=-+, 39 heads=NAME+NAME 40 l=, 39
weights transform l=fourier -34 l=model 14 ll=, 14 ll=the -12 near=allows 14 near=community 23
weights transform near=connect 14 near=data 14 near=developers 14 near=model 14 near=native 14 near=optimize 14
weights transform past=0+- 39 past=0+NAME -22 r=and 57 r=into 13 verb=.+NAME -25 verb=MODAL+NAME 59
weights transform verb=TO+, 39 verb=TO+- 48 verb=TO+NAME -48
weights transplant LL=-ed+TO -25 LL=NAME+NAME 10 LR=NAME+- 14 LR=TO+-s -25 R=- 10 R=-s -66
weights transplant RR=-+-al 14 RR=-s+-ing -25 any -32 heads=-ed+TO -25 heads=NAME+NAME 10 l=helm 14
weights transplant ll=fay 14 ll=subjected -25 near=assistant 14 near=bones -25 near=experiments -25 near=glandular 14
weights transplant near=including -30 near=material 14 near=organs -41 near=subjected -25 near=women -25 past=1+TO -17
weights transplant r=experiments -25 r=glandular 14
weights transport L=-s -29 L=THIS 13 LL=-+TO -19 LL=TO+THIS 13 LR=THIS+-er 13 R=- -28
weights transport R=-er 13 RR=-+. -21 RR=-er+AND 13 any -115 case=lower -69 head=-s -29
weights transport head=THIS 13 heads=-+TO -19 heads=TO+THIS 13 l=either 13 ll=contribute -19 ll=to 13
weights transport near=car -24 near=contribute -19 near=conventional -19 near=haul 13 near=occasions 13 near=petroleum -19
weights transport near=powered -19 near=special 13 near=sustainability -19 near=timber 13 near=today 13 near=tourists 13
weights transport near=used 12 past=0+THIS 13 r=sustainability -19 r=timber 13 verb=TO+THIS 13
weights upset L=- 34 L=-ly -68 L=WAS 56 LL=.+- 98 LL=AND+WAS 52 LL=BE+-ly -11
weights upset LL=NAME+WAS 64 LL=TO+BE 27 LR=,+NAME 22 LR=-+ADVERB 13 LR=-ly+PREPOSITION -68 LR=BE+. 79
weights upset LR=WAS+, 25 LR=WAS+PREPOSITION 194 R=, 21 R=ADVERB 13 R=AND -16 R=IF -10
weights upset R=NAME 74 R=THAT -66 RR=,+NUMBER 52 RR=ADVERB+VERY 13 RR=NAME+NAME 38 RR=PREPOSITION+ARTICLE 12
weights upset RR=PREPOSITION+THIS 22 head=- 34 heads=.+- 98 heads=AND+WAS 52 l=ravenel 13 l=was 19
weights upset ll=. 105 ll=and 14 ll=birdstone 22 ll=to 27 ll=were -28 near=apologized 13
weights upset near=close 44 near=coming 31 near=foals 22 near=grindstone's 22 near=matches 44 near=opponents 44
weights upset near=people 13 near=ravenel 13 near=saying -10 near=win 34 past=0+BE -36 r=, 21
weights upset r=about -58 r=and -16 r=even 13 r=in 184 r=smarty 22 r=that -66
weights upset r=with -87 verb=.+- 34
weights use L=-s 21 L=NAME 14 L=TO -16 LL=PAST+TO -52 LR=TO+. -52 R=- 77
weights use R=. -56 RR=.+. -56 any 81 head=-s 66 head=NAME 15 head=TO -16
weights use heads=PAST+TO -52 l=to -16 ll=put -52 near=skills -52 past=0+-s 42 past=0+NAME 16
weights use past=1+TO -16 r=. -56 verb=.+-s 21 verb=.+NAME 15 verb=TO+TO -16
weights uses L=- 65 L=-al -19 L=NAME 69 R=- 29 R=OF -18 any 191
weights uses case=lower 144 head=- 67 head=-al -19 head=NAME 69 past=0+NAME 25 past=1+- 31
weights uses past=1+-al -15 r=of -18 verb=.+- 15
weights wind L=-ly -33 L=AND -25 LL=TO+-ly -24 LR=-ly+- -33 R=- -76 R=-er -12
weights wind R=-s -18 R=PARTICLE 107 RR=-+-s -36 any -10 case=lower -48 head=AND -33
weights wind head=TO -21 heads=NAME+TO -24 l=and -25 l=supply -24 ll=to -24 near=farm -36
weights wind near=siemens -24 near=supply -24 near=turbines -92 past=0+TO -23 past=1+AND -23 r=down 47
weights wind r=farm -39 verb=TO+TO -21
weights winds L=NAME -16 LR=-+- -18 LR=-+PARTICLE 25 R=- -67 R=PREPOSITION 13 RR=PREPOSITION+ARTICLE 19
weights winds any -154 case=lower -92 head=NAME -16 ll=the 66 r=through 39 r=up 56
weights winds verb=.+NAME -16
weights wound L=, 37 L=- -68 L=-al -33 L=-ly 121 L=-s 43 L=AND -18
weights wound L=ARTICLE -24 L=WE 24 LL=,+-ly -10 LL=-s+, 37 LL=.+WE 20 LR=,+. 37
weights wound LR=-+. -85 LR=-+PARTICLE 47 LR=-s+PREPOSITION 43 R=-ing -22 R=ARTICLE 35 R=PARTICLE 181
weights wound RR=-+- 21 RR=-+. -10 RR=ARTICLE+- 35 RR=PREPOSITION+ARTICLE -19 any -83 case=lower -51
weights wound head=-al -33 head=-s 43 head=AND -18 head=WE 24 heads=.+WE 20 heads=ARTICLE+- 39
weights wound l=, 37 l=and -18 l=custom 21 l=especially -10 l=gunshot -64 l=thread 11
weights wound ll=a -48 ll=the 142 ll=turns 37 near=arm -25 near=base -10 near=chest -48
weights wound near=coil 49 near=custom 21 near=dimarzio 21 near=especially -15 near=gunshot -64 near=lane 37
weights wound near=paintings 11 near=perfusion -10 near=pickup 21 near=poor -48 near=represented 11 near=single 21
weights wound near=spindle 11 near=thread 11 near=tissues -10 near=turns 37 near=vase 11 near=way 11
weights wound near=wires 21 past=0+AND -18 past=0+WE 24 past=1+- -63 past=1+-al -33 r=a 21
weights wound r=base -10 r=in -12 r=single 21 r=up 57 verb=-ed+-al -26 verb=.+, 37
weights wound verb=.+WE 24 verb=TO+, -10
)table"
