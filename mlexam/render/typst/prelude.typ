// Every line is as high as a TeX strut and no more, so tall mathematics makes its own room.
#set text(font: ("New Computer Modern", "Libertinus Serif", "New Computer Modern Math"))
#set text(top-edge: .9em, bottom-edge: -.36em, hyphenate: false, overhang: false)
#set par(leading: 0pt, spacing: 0pt, linebreaks: "simple")
#set block(spacing: 0pt)
#set math.mat(column-gap: .9em, row-gap: .35em)
#set sub(typographic: false, size: .7em, baseline: .2em)
#let (move-to, line-to, close) = (curve.move, curve.line, curve.close(mode: "straight"))
// Looked up, since a student's id among the page's settings would stop Typst reusing any layout from the last paper.
#let running-head = context query(<running-head>).map(found => found.value).join()
#let left-cell(width, body) = box(width: width, h(.25em) + body + h(1fr))
#let center-cell(width, body) = box(width: width, h(1fr) + body + h(1fr))
#let (outer-rule, head-rule, inner-rule) = (.3mm, .18mm, .1mm + luma(218)).map(pen => line(length: 100%, stroke: pen))
#let boxed(body) = box(stroke: .4pt, inset: (x: .3em), outset: (y: .1em), body)
#let frame(label, height) = block(width: 100%, height: height, inset: 2mm, stroke: .2mm + luma(170),
  text(.85em, luma(110), style: "italic", label))
// `measure` would lay every panel out twice. The place of its end in Typst's previous pass tells as much.
#let panel(width, height, body) = context {
  let end = query(selector(<panel-end>).after(here())).at(0, default: none)
  let needed = if end == none { 0mm } else { (end.location().position().y - here().position().y) / end.value }
  let size = if needed > height + .3mm { calc.floor(height / needed * 100) / 100 } else { 1 }
  let whole = block(width: width, body + block[#metadata(size)<panel-end>])
  if size < 1 { scale(size * 100%, origin: top + left, whole) } else { whole }
}
