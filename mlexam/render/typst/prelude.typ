// Every line is as high as a TeX strut and no more, so tall mathematics makes its own room.
#set text(font: ("New Computer Modern", "Libertinus Serif", "New Computer Modern Math"))
#set text(top-edge: .9em, bottom-edge: -.36em, hyphenate: false, overhang: false)
#set par(leading: 0pt, spacing: 0pt, linebreaks: "simple")
#set block(spacing: 0pt)
#set math.mat(column-gap: .9em, row-gap: .35em)
#set sub(typographic: false, size: .7em, baseline: .2em)
// Looked up, since a student's id among the page's settings would stop Typst reusing any layout from the last paper.
#let running-head = context query(<running-head>).map(found => found.value).join()
#let left-cell(width, body) = box(width: width, inset: (left: .25em), align(left, body))
#let center-cell(width, body) = box(width: width, align(center, body))
#let (outer-rule, head-rule, inner-rule) = (.3mm, .18mm, .1mm + luma(218)).map(pen => line(length: 100%, stroke: pen))
#let column(width, body) = block(width: width, breakable: false, body)
#let boxed(body) = box(stroke: .4pt, inset: (x: .3em), outset: (y: .1em), body)
#let frame(label, height) = block(width: 100%, height: height, inset: 2mm, stroke: .2mm + luma(170),
  text(.85em, luma(110), style: "italic", label))
// Measuring lays a panel out twice. So a panel with no room left leaves a note, which names it by its height, and only
// then is it measured, in Typst's next pass. If no panel is full, one pass is enough.
#let room-left(height) = block(height: 1fr, layout(room => if room.height <= 0mm [#metadata(height)<full-panel>]))
#let panel(width, height, body) = context if query(<full-panel>).any(note => note.value == height) {
  let whole = block(width: width, body)
  let needed = measure(whole).height
  [#metadata(height)<full-panel>]
  if needed > height + .3mm { scale(calc.floor(height / needed * 100) * 1%, origin: top + left, whole) } else { whole }
} else {
  block(width: width, height: height + .3mm, breakable: false, body + room-left(height))
}
