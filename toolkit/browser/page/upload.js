// Gives an upload field a file by its content.
/* global HANDLE */
globalThis[`${HANDLE}Upload`] = (field, { name, type, content }) => {
  const transfer = new DataTransfer();
  transfer.items.add(new File([Uint8Array.from(atob(content), (byte) => byte.charCodeAt(0))], name, { type }));
  field.files = transfer.files;
  for (const kind of ["input", "change"]) field.dispatchEvent(new Event(kind, { bubbles: true, composed: true }));
};
