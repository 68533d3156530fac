const SENTENCE_END = /(?<=[.!?]["”]?)\s+(?=\p{Lu})|(?<=[。！？])/u;
const EXCLUSION =
  /\b(?:not (?:for|intended for|to be used)|(?:do ?n[o']t|should ?n[o']t|never) (?:be )?(?:use|trigger|invoke|apply|activate|load)|skip (?:for|when|if))|^\W{0,3}(?:related|see also|(?:it )?does ?n[o']t|not when)\b|→ (?:see|use)\b|不要?(?:用于|适用于)|不适用/i;
const REDIRECTION = /\binstead\b(?! of)|^for [^,]{1,200}, (?:use|see)\b/i;

/** A description without what it says that the skill is not for, and without the other skills that it points to. */
export function positivePartOf(description: string): string {
  const kept = description.split(SENTENCE_END).map((sentence, index) => {
    if (index > 0 && REDIRECTION.test(sentence)) return '';
    const end = EXCLUSION.exec(sentence)?.index;
    return end === 0 && index === 0 ? sentence : sentence.slice(0, end);
  });
  return kept.filter(Boolean).join(' ');
}
