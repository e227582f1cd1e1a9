// Adds attendees to one event, and answers with the addresses that are on it afterwards.
function main(request) {
  const app = Application("com.apple.iCal");
  const event = find(app, request);
  if (!event) return [];
  for (const email of request.addresses) event.attendees.push(app.Attendee({ email }));
  return event.attendees.email().filter(Boolean);
}

// Which of EventKit's two identifiers the app calls uid is not documented, so both are tried.
function find(app, request) {
  for (const calendar of app.calendars.whose({ name: request.calendar })()) {
    for (const uid of request.ids) {
      const [event] = calendar.events.whose({ uid })();
      if (event) return event;
    }
  }
  return null;
}
