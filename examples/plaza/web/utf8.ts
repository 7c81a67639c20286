/** The longest start of `text` that fits, in whole code points. */
export function truncateUtf8(text: string, maxBytes: number): string {
  const { read = 0 } = new TextEncoder().encodeInto(text, new Uint8Array(maxBytes));
  return text.slice(0, read);
}

/** Like `maxlength`, but in UTF-8 bytes, which is what the schema counts. */
export function limitBytes(input: HTMLInputElement, maxBytes: number): void {
  const limit = () => {
    const fitting = truncateUtf8(input.value, maxBytes);
    if (fitting !== input.value) input.value = fitting;
  };
  input.addEventListener("input", (event) => {
    // Changing the value would abort an input method's composition.
    if (!(event as InputEvent).isComposing) limit();
  });
  input.addEventListener("compositionend", limit);
}
