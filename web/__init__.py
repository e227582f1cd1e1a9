"""The dashboard: pages rendered on the server, over the services that the REST routes use.

- **Routes.** A module in `web/pages/` with `router = page_router()`, listed in `web.site`. Sign-in, CSRF and the
  content security policy come before a handler runs. It takes `visit: CurrentVisit` (`web.visit`), opens its own
  transaction, and returns `visit.render(template, ...)` or, after a POST, `visit.redirect(path, notice)`.
- **Links** are written from the root, as `/inbox`. Under a public path, `Visit.fragment` adds it to `href`, `src`,
  `action`, `formaction` and `data-rows`, and a script adds `ROOT` from `page.js`.
- **Refusals.** Let an `OrbitError` rise. The form stays as it was typed and shows the message.
- **Uploads.** A form with `data-upload` posts its file as the bare body, with the other fields and `filename` in the
  query. An async handler reads `visit.upload.stream()`.
- **Templates** extend `layout.html` (blocks `title`, `crumbs`, `actions`, `content`), `vault/frame.html` (`tab`) or
  `settings/frame.html` (`section`). The macros of `ui.html` are there as `ui`, and `web.rendering` lists the filters.
- **Styles and scripts.** Every file in `static/css/` joins the one stylesheet. A page names its own ES module in the
  block `scripts`, with `ui.script(name)`. The policy allows no inline style or script.
- **Behaviour by attribute.** `data-live="run. inbox."` on an element with an id renders it again when the feed has a
  kind with such a prefix (none: any), and
  `data-until` once that time has passed. `data-confirm` asks first, `data-open` opens a dialog, `data-copy` copies an
  element's text, `data-key` is a shortcut, `data-row` joins the j and k keys, and a GET form with `data-filter`
  updates `#results` as it is changed.
- **Shared pages.** Navigation, tabs, sections and panels are lists in `web.slots`, and cards in `web.inbox_cards`.
- **Sample data.** A module in `web/demo/` with `fill(demo)`, listed in `web.demo.workspace`.
"""
