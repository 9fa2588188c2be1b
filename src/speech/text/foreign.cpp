#include "speech/text/foreign.h"

#include <algorithm>
#include <map>
#include <vector>

#include "speech/text/unicode.h"

namespace shoal::speech {
namespace {

struct Signs {
  std::string_view minus;
  std::string_view less = {};
  std::string_view greater = {};
};

// clang-format off
const std::map<std::string_view, Signs>& signs() {
  static const std::map<std::string_view, Signs> table = {
      {"ar", {"سَالِب"}}, {"bg", {"минус"}}, {"ca", {"menys", "menor que", "major que"}},
      {"cmn", {"负", "小于", "大于"}}, {"cs", {"mínus", "menší než", "větší než"}}, {"cy", {"minws"}},
      {"da", {"minus", "mindre end", "større end"}}, {"de", {"minus", "kleiner als", "größer als"}},
      {"el", {"μείον"}}, {"es", {"menos", "menor que", "mayor que"}}, {"et", {"miinus"}},
      {"eu", {"minus"}}, {"fa", {"منفی"}}, {"fi", {"miinus", "pienempi kuin", "suurempi kuin"}},
      {"fr", {"moins", "inférieur à", "supérieur à"}}, {"he", {"מינוס"}}, {"hi", {"माइनस"}},
      {"hr", {"minus"}}, {"hu", {"mínusz", "kisebb mint", "nagyobb mint"}}, {"id", {"minus"}},
      {"is", {"mínus"}}, {"it", {"meno", "minore di", "maggiore di"}}, {"ja", {"マイナス"}},
      {"ka", {"მინუს"}}, {"kk", {"минус"}}, {"ko", {"마이너스"}}, {"lb", {"minus"}}, {"lt", {"minus"}},
      {"lv", {"mīnus"}}, {"ml", {"മൈനസ്"}}, {"nb", {"minus", "mindre enn", "større enn"}},
      {"ne", {"माइनस"}}, {"nl", {"min", "kleiner dan", "groter dan"}},
      {"no", {"minus", "mindre enn", "større enn"}}, {"pl", {"minus", "mniejsze niż", "większe niż"}},
      {"pt", {"menos", "menor que", "maior que"}}, {"ro", {"minus", "mai mic decât", "mai mare decât"}},
      {"ru", {"минус", "меньше", "больше"}}, {"sk", {"mínus"}}, {"sl", {"minus"}}, {"sr", {"minus"}},
      {"sv", {"minus", "mindre än", "större än"}}, {"sw", {"hasi"}}, {"te", {"మైనస్"}},
      {"tr", {"eksi", "küçüktür", "büyüktür"}}, {"uk", {"мінус", "менше", "більше"}}, {"vi", {"âm"}},
      {"zh", {"负", "小于", "大于"}}};
  return table;
}

/// Those that are also words, or whose reading changes with their case or gender, have no reading.
const std::map<std::string_view, std::vector<Abbreviation>>& abbreviations() {
  static const std::map<std::string_view, std::vector<Abbreviation>> table = {
      {"de", {{"abb.", "Abbildung"}, {"abs.", "Absatz"}, {"allg.", "allgemein"}, {"bd.", "Band"},
              {"bspw.", "beispielsweise"}, {"bzgl.", "bezüglich"}, {"bzw.", "beziehungsweise"},
              {"ca.", "circa"}, {"d.h.", "das heißt"}, {"dr.", "Doktor"}, {"dt.", ""}, {"ehem.", ""},
              {"einschl.", "einschließlich"}, {"engl.", ""}, {"etc.", "et cetera", true},
              {"evtl.", "eventuell"}, {"exkl.", "exklusive"}, {"geb.", "geboren"}, {"gem.", "gemäß"},
              {"ggf.", "gegebenenfalls"}, {"ggü.", "gegenüber"}, {"hl.", ""}, {"i.d.r.", "in der Regel"},
              {"inkl.", "inklusive"}, {"insb.", "insbesondere"}, {"insg.", "insgesamt"},
              {"jh.", "Jahrhundert", true}, {"kap.", "Kapitel"}, {"lt.", "laut"}, {"mind.", "mindestens"},
              {"mio.", "Millionen"}, {"mrd.", "Milliarden"}, {"mwst.", "Mehrwertsteuer", true},
              {"n.chr.", "nach Christus", true}, {"nr.", "Nummer"}, {"o.ä.", "oder Ähnliches", true},
              {"prof.", "Professor"}, {"sog.", ""}, {"str.", "Straße", true}, {"tel.", "Telefon"},
              {"u.a.", "unter anderem"}, {"u.u.", "unter Umständen"}, {"usw.", "und so weiter", true},
              {"v.a.", "vor allem"}, {"v.chr.", "vor Christus", true}, {"vgl.", "vergleiche"},
              {"z.b.", "zum Beispiel"}, {"z.t.", "zum Teil"}, {"zzgl.", "zuzüglich"}}},
      {"es", {{"aprox.", "aproximadamente"}, {"av.", "avenida"}, {"avda.", "avenida"}, {"dr.", "doctor"},
              {"dra.", "doctora"}, {"ee.uu.", "Estados Unidos", true}, {"etc.", "etcétera", true},
              {"gral.", "general"}, {"ing.", ""}, {"lic.", ""}, {"núm.", "número"}, {"p.ej.", "por ejemplo"},
              {"pág.", "página"}, {"sr.", "señor"}, {"sra.", "señora"}, {"sres.", "señores"},
              {"srta.", "señorita"}, {"sta.", "santa"}, {"ud.", "usted", true}, {"uds.", "ustedes", true}}},
      {"fr", {{"av.", ""}, {"bd.", "boulevard"}, {"c.-à-d.", "c'est-à-dire"}, {"cf.", "confer"},
              {"chap.", "chapitre"}, {"env.", "environ"}, {"etc.", "et cetera", true}, {"ex.", "exemple"},
              {"p.ex.", "par exemple"}, {"tél.", "téléphone"}}},
      {"it", {{"avv.", "avvocato"}, {"dott.", "dottor"}, {"ecc.", "eccetera", true}, {"es.", "esempio"},
              {"ing.", "ingegner"}, {"pag.", "pagina"}, {"sig.", "signor"}}},
      {"nl", {{"bijv.", "bijvoorbeeld"}, {"blz.", "bladzijde"}, {"bv.", "bijvoorbeeld"},
              {"d.w.z.", "dat wil zeggen"}, {"dhr.", "de heer"}, {"enz.", "enzovoort", true},
              {"excl.", "exclusief"}, {"incl.", "inclusief"}, {"mevr.", "mevrouw"}, {"o.a.", "onder andere"}}},
      {"pl", {{"godz.", ""}, {"im.", ""}, {"itd.", "i tak dalej", true}, {"itp.", "i tym podobne", true},
              {"m.in.", "między innymi"}, {"np.", "na przykład"}, {"prof.", ""}, {"tj.", "to jest"},
              {"tzn.", "to znaczy"}, {"tzw.", ""}, {"ul.", ""}, {"św.", ""}}},
      {"pt", {{"aprox.", "aproximadamente"}, {"av.", "avenida"}, {"dr.", "doutor"}, {"dra.", "doutora"},
              {"etc.", "et cetera", true}, {"p.ex.", "por exemplo"}, {"pág.", "página"}, {"sr.", "senhor"},
              {"sra.", "senhora"}}},
      {"ru", {{"напр.", "например"}, {"проф.", ""}, {"св.", ""}, {"т.д.", "так далее", true},
              {"т.е.", "то есть"}, {"т.к.", "так как"}, {"т.п.", "тому подобное", true}, {"ул.", ""}}},
      {"sv", {{"bl.a.", "bland annat"}, {"dvs.", "det vill säga"}, {"inkl.", "inklusive"},
              {"osv.", "och så vidare", true}, {"t.ex.", "till exempel"}}},
      {"uk", {{"вул.", ""}, {"напр.", "наприклад"}, {"проф.", ""}, {"св.", ""}, {"т.д.", "так далі", true},
              {"ім.", "імені"}}}};
  return table;
}
// clang-format on

}  // namespace

std::string base_language(std::string_view language) {
  return fold_case(language.substr(0, language.find_first_of("-_")));
}

std::string_view sign_in_words(std::string_view language, std::string_view sign) {
  const auto known = signs().find(base_language(language));
  if (known == signs().end()) return "";
  return sign == "<"   ? known->second.less
         : sign == ">" ? known->second.greater
                       : known->second.minus;
}

const Abbreviation* find_abbreviation(std::string_view language, std::string_view written) {
  const auto known = abbreviations().find(base_language(language));
  if (known == abbreviations().end()) return nullptr;
  const auto found = std::ranges::find(known->second, fold_case(written), &Abbreviation::written);
  return found == known->second.end() ? nullptr : &*found;
}

}  // namespace shoal::speech
