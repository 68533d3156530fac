const SENTENCE_END = /(?<=[.!?]["”]?)\s+(?=\p{Lu})/u;
const EXCLUSION =
  /\b(?:not (?:for|when|use|intended|to be used)|(?:do|does|should) ?n[o']t|never use|skip (?:for|when|if))|^\W{0,3}(?:related|see also)\b|→/i;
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
