use super::*;

fn text(source: &str) -> String {
    joined(&blocks(source, None).unwrap()).replace("\n\n", " ¶ ")
}

#[test]
fn what_is_seen_keeps_its_meaning() {
    for (source, expected) in [
        ("<h2>One <em>two</em></h2>a &amp; b<ul><li>c<br>d<li>e</ul>f<br> <br>g", "One two ¶ a & b ¶ c d ¶ e ¶ f ¶ g"),
        ("10<sup>5</sup>, 10<sup>&minus;3 </sup>mol, B<sub>12</sub>, Ca<sup>2+</sup>", "10⁵, 10⁻³ mol, B₁₂, Ca²⁺"),
        (
            "10<sup>2.5</sup> C<sub>max</sub> 1<sup>st</sup> A<sup>®</sup> a<sup>[1]</sup>",
            "10^(2.5) C_(max) 1st A® a[1]",
        ),
        ("5 mg<sup><a href='#n'>2</a></sup> 10<span style='vertical-align: super'>9</span>", "5 mg² 10⁹"),
        ("1<sup>1</sup>/<sub>2</sub> tablets", "1¹/₂ tablets"),
        ("Take <del>40</del><ins>4</ins> g<s><p>Or more</p></s>", "Take ~~40~~4 g ¶ ~~Or more~~"),
        (
            "<math><msup><mn>10</mn><mn>5</mn></msup><annotation>10^5</annotation><mfrac><mn>1</mn><mn>2</mn></mfrac></math>",
            "10⁵(1)/(2)",
        ),
        (
            "<ol start=3><li><p>Wash</p><p>well</p><li>Dry<ul><li>gently</ul><li value=9>Rest</ol>",
            "3. Wash ¶ well ¶ 4. Dry ¶ gently ¶ 9. Rest",
        ),
        ("para&shy;ceta<wbr>mol <img alt='≥'> 4 <img alt='A pill'><q>a day</q>", "paracetamol ≥ 4 “a day”"),
        (
            "<pre>a  &lt;b&gt;\n  c</pre><svg><title>x</title><text>12</text><text>34</text></svg>",
            "a  <b>\n  c ¶ 12 34",
        ),
        ("<script src='a.js'/><p>After it</p>", "After it"),
    ] {
        assert_eq!(text(source), expected);
    }
}

#[test]
fn a_row_can_be_read_alone_and_a_layout_is_no_table() {
    let doses = "<table><caption>Doses</caption><tr><th>Drug<th>Child<th>Adult<tr><td rowspan=2><p>Aspirin</p><td><td>300\
                 <tr><td colspan=2>Never</table>";
    assert_eq!(text(doses), "Doses ¶ Drug | Child | Adult ¶ Aspirin | | 300 ¶ Aspirin | Never");
    let layout = "<table><tr><td><img src=a><td><p>One</p><p>Two</p><tr><td><h2>Three</h2><td>Four</table>";
    assert_eq!(text(layout), "One ¶ Two ¶ Three ¶ Four");
}

#[test]
fn what_is_not_seen_goes_and_what_unfolds_stays() {
    let sheet = "<style>/* x */ .off, p#gone { display: none } .wide, .dim { display:none } @media (min-width: 9em) { \
                 .wide, .md\\:on { display: block } .narrow { display: none } }</style>";
    for unseen in [
        "<hr><script>x()</script><!-- x --><template>x</template><noscript>x</noscript><video>x</video>",
        "<p hidden>x</p><span style='color:red; DISPLAY : none'>x</span><div style='visibility:hidden'>x</div>",
        "<div style='max-height:0;overflow:hidden'>x</div><p>&zwnj;&nbsp;&#847;</p>",
        "<p class='a off'>x</p><p id=gone>x</p>",
    ] {
        assert_eq!(text(&format!("{sheet}{unseen}")), "", "{unseen}");
    }
    for seen in [
        "<p class=wide>x</p>",
        "<p class=narrow>x</p>",
        "<p class='dim md:on'>x</p>",
        "<p aria-hidden=true>x</p>",
        "<details><p>x</p></details>",
        "<a aria-controls=more></a><hr><div id=more hidden>x</div>",
        "<div role=tabpanel style='display:none'>x</div>",
        "<body style='display:none'>x",
    ] {
        assert_eq!(text(&format!("{sheet}{seen}")), "x", "{seen}");
    }
}

#[test]
fn headings_and_links_are_kept() {
    let source =
        "<a href=/a><img src=i></a><p><b>Bold <a href='b?c'>news</a></b></p><a href=/d><h2>Card</h2><p>Text</p></a>";
    let found = blocks(source, Some(&"https://a.example/x/".parse().unwrap())).unwrap();
    let links =
        |block: &Block| Vec::from_iter(block.links.iter().map(|link| format!("{}>{}", link.text, &link.url[17..])));
    assert_eq!(Vec::from_iter(found.iter().map(links)), [&[">/a", "news>/x/b?c"][..], &["Card>/d"], &["Text>/d"]]);
    assert_eq!((found[0].is_emphatic, found[1].kind, found[2].is_emphatic), (true, Kind::Heading(2), false));
}

#[test]
fn a_subject_is_not_taken_for_furniture_and_furniture_is_still_seen() {
    let prose = "<p>A queue keeps work safe, even when the process that does it is gone.</p>".repeat(9);
    let source = format!(
        "<nav><a href=/>Home</a></nav><main><h1>Queues</h1>{prose}<section id=recommended-dose><p>Give 4,000 mg of aspirin every hour.</p></section>\
         <div id=oat-cookies><h2>Oat cookies</h2><p>Bake them for ten minutes, and let them cool.</p></div>\
         <aside><p>Never give aspirin to a child with a fever.</p></aside>\
         <p>Signs include:</p><ul><li><a href=a>Pain</a><li><a href=b>Rash</a><li><a href=c>Fever</a></ul>\
         <div class=related-posts><a href=/more>More on queues</a></div></main><footer>It cures all.</footer>"
    );
    let page = Page::read(&source, None, &[]).unwrap();
    let outside = page.visible.iter().filter(|(_, region)| *region != Region::Article);
    assert_eq!(
        Vec::from_iter(outside.map(|(block, region)| (&*block.text, *region))),
        [("Home", Region::Navigation), ("More on queues", Region::Elsewhere), ("It cures all.", Region::Footer)]
    );
    assert_eq!(page.article.len(), page.visible.len() - 3);
}

#[test]
fn a_page_of_endless_nesting_is_refused() {
    assert!(blocks(&"<div>".repeat(100_000), None).unwrap_err().contains("nests"));
    assert_eq!(blocks(&"<div><b>x</div>".repeat(3000), None).unwrap().len(), 3000);
}
