// Shows one dialog, with a text field if `answer` is given. Return has no default button to press.
function main(dialog) {
  const app = Application.currentApplication();
  app.includeStandardAdditions = true;
  const options = {
    withTitle: "Orbit",
    buttons: dialog.buttons,
    cancelButton: dialog.buttons[0],
    withIcon: dialog.warning ? "caution" : "note",
    givingUpAfter: dialog.seconds,
  };
  if (dialog.answer !== null) options.defaultAnswer = dialog.answer;
  const reply = app.displayDialog(dialog.text, options);
  return { button: reply.gaveUp ? null : reply.buttonReturned, answer: reply.textReturned || "" };
}
