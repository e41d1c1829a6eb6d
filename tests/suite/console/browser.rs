//! Real Chromium, driven over WebDriver. It finds things as a person does, by their words.

use base64::{Engine as _, prelude::BASE64_STANDARD};
use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{
    http::{Api, Reply},
    process::{Process, Shell},
    tools::{Port, tool},
    *,
};

pub const TAB: &str = "\u{e004}";
pub const ENTER: &str = "\u{e007}";
pub const DOWN: &str = "\u{e015}";

const ELEMENT: &str = "element-6066-11e4-a52e-4f735466cecf";
const WIDE: u32 = 1280;
const PHONE: u32 = 360;
/// The texts that hold a backtick, a flag, a section's id, "(s)" or an unrounded number.
const JARGON: &str = r"Array.from(document.querySelectorAll(':is(main, dialog) :not(pre, code, textarea)'))
    .flatMap(e => [...e.childNodes]).map(node => node.data ?? '').filter(text => /`|(^|\s)--[a-z]|section-\d|\w\(s\)|\d\.\d{10}/.test(text))";

pub struct Browser {
    driver: Api,
    site: String,
    _process: Process,
    _shell: Shell,
}

impl Browser {
    pub async fn start(site: &str) -> Self {
        // Left to choose, the driver takes a port that is free for IPv6, and fails if IPv4 has it in use.
        let (shell, port) = (Shell::new(), Port::reserve());
        let process = shell.spawn_program(&tool("chromedriver"), &[&format!("--port={}", port.number)]);
        process.printed("started successfully").await;
        let mut driver = Api { base: format!("http://127.0.0.1:{}", port.number), key: String::new() };
        let profile = format!("--user-data-dir={}", shell.path("profile").display());
        let mut flags = vec![
            "--headless",
            "--disable-gpu",
            "--disable-dev-shm-usage",
            "--disable-component-update",
            "--disable-features=SpareRendererForSitePerProcess,RenderDocument,BackForwardCache",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            // Over a pipe, the browser ends with its driver.
            "--remote-debugging-pipe",
            &profile,
        ];
        flags.extend(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        let wanted = json!({
            "goog:chromeOptions": { "binary": tool("chromium"), "args": flags },
            "goog:loggingPrefs": { "browser": "SEVERE" },
            "timeouts": { "script": PATIENCE.as_millis() },
        });
        let opened = driver.post("/session", json!({ "capabilities": { "alwaysMatch": wanted } })).await.expect(200);
        driver.base += &format!("/session/{}", opened["value"]["sessionId"].as_str().unwrap());
        let browser = Self { driver, site: site.to_owned(), _process: process, _shell: shell };
        browser.emulate(WIDE, "light").await;
        browser
    }

    pub async fn signed_in(api: &Api, path: &str) -> Self {
        let mut browser = Self::start(&api.base).await;
        browser.sign_in(api, path).await;
        browser
    }

    /// Opens `path` of `api`, signs in where it is asked to, and so comes back to `path`.
    pub async fn sign_in(&mut self, api: &Api, path: &str) {
        self.site.clone_from(&api.base);
        self.go(path).await;
        self.type_in("[name=key]", &format!("{}{ENTER}", api.key)).await;
        self.see("Sign out").await;
    }

    async fn command(&self, path: &str, body: Value) -> Value {
        self.driver.post(path, body).await.expect(200)["value"].take()
    }

    async fn devtools(&self, command: &str, parameters: Value) -> Value {
        self.command("/goog/cdp/execute", json!({ "cmd": command, "params": parameters })).await
    }

    async fn emulate(&self, width: u32, scheme: &str) {
        let metrics = json!({ "width": width, "height": 860, "deviceScaleFactor": 1, "mobile": false });
        self.devtools("Emulation.setDeviceMetricsOverride", metrics).await;
        let features = json!([{ "name": "prefers-color-scheme", "value": scheme }]);
        self.devtools("Emulation.setEmulatedMedia", json!({ "features": features })).await;
    }

    pub async fn go(&self, path: &str) {
        self.command("/url", json!({ "url": format!("{}{path}", self.site) })).await;
    }

    pub async fn see_in_frame(&self, text: &str) {
        self.command("/frame", json!({ "id": 0 })).await;
        self.see(text).await;
        self.command("/frame/parent", json!({})).await;
    }

    pub async fn reload(&self) {
        self.command("/refresh", json!({})).await;
    }

    pub async fn eval(&self, expression: &str) -> Value {
        self.command("/execute/sync", json!({ "script": format!("return {expression}"), "args": [] })).await
    }

    /// Waits until `expression` is truthy, through any loads of a page, and returns it.
    pub async fn wait_for(&self, expression: &str) -> Value {
        let script = json!({ "script": format!("return ({expression}) || null"), "args": [] });
        let look = async {
            loop {
                let reply = self.driver.post("/execute/sync", script.clone()).await;
                if reply.status == 200 && !reply.expect(200)["value"].is_null() {
                    return reply.expect(200)["value"].take();
                }
                tokio::time::sleep(std::time::Duration::from_millis(100)).await;
            }
        };
        match tokio::time::timeout(PATIENCE, look).await {
            Ok(found) => found,
            Err(_) => panic!("never true: {expression}\n{}\n{:#?}", self.text().await, self.faults().await),
        }
    }

    pub async fn text(&self) -> String {
        self.eval("document.body.innerText").await.as_str().unwrap().to_owned()
    }

    pub async fn see(&self, text: &str) {
        self.see_in("body", text).await;
    }

    pub async fn see_in(&self, selector: &str, text: &str) {
        let (selector, text) = (json!(selector), json!(text));
        self.wait_for(&format!(
            "[...document.querySelectorAll({selector})].some(e => (e.innerText ?? e.textContent).includes({text}))"
        ))
        .await;
    }

    /// A live page may draw an element anew between finding it and using it.
    async fn act_on(&self, finder: &str, verb: &str, body: Value) {
        loop {
            let element = self.wait_for(finder).await;
            let reply = self
                .driver
                .post(&format!("/element/{}/{verb}", element[ELEMENT].as_str().unwrap()), body.clone())
                .await;
            if !reply.text.contains("stale element") {
                reply.expect(200);
                return;
            }
        }
    }

    /// Clicks the first link, button, label or summary under `scope` that holds `text`.
    pub async fn press_in(&self, scope: &str, text: &str) {
        let (controls, text) = (json!(format!("{scope} :is(a, button, label, summary)")), json!(text));
        let finder = format!(
            "[...document.querySelectorAll({controls})].find(e => e.checkVisibility() && e.innerText.includes({text}))"
        );
        self.act_on(&finder, "click", json!({})).await;
    }

    pub async fn press(&self, text: &str) {
        self.press_in("main", text).await;
    }

    /// Types at the end of what the control holds.
    pub async fn type_in(&self, selector: &str, text: &str) {
        let finder = format!(
            "(e => (e?.value && e.setSelectionRange?.(e.value.length, e.value.length), e))(document.querySelector({}))",
            json!(selector)
        );
        self.act_on(&finder, "value", json!({ "text": text })).await;
    }

    pub async fn retype(&self, selector: &str, text: &str) {
        self.act_on(&format!("document.querySelector({})", json!(selector)), "clear", json!({})).await;
        self.type_in(selector, text).await;
    }

    pub async fn keys(&self, keys: &str) {
        let strokes =
            keys.chars().flat_map(|key| ["keyDown", "keyUp"].map(|kind| json!({ "type": kind, "value": key })));
        self.command(
            "/actions",
            json!({ "actions": [{ "type": "key", "id": "keys", "actions": Vec::from_iter(strokes) }] }),
        )
        .await;
    }

    pub async fn tab_to(&self, condition: &str) {
        for _ in 0..60 {
            self.keys(TAB).await;
            if self.eval(&format!("(e => {condition})(document.activeElement)")).await == true {
                return;
            }
        }
        panic!("the keyboard never reaches {condition}");
    }

    /// Uncaught errors and refusals by the content policy, since this was last asked.
    async fn faults(&self) -> Vec<Value> {
        let log = self.command("/se/log", json!({ "type": "browser" })).await;
        log.as_array().unwrap().iter().filter(|entry| entry["source"] != "network").cloned().collect()
    }

    pub async fn cookie(&self) -> Value {
        Reply::to(self.driver.request(Method::GET, "/cookie/tidegate")).await.expect(200)["value"].take()
    }

    /// Leaves a picture at each width and in each scheme, if `TIDEGATE_TEST_SCREENSHOTS` names a folder.
    async fn photograph(&self, name: &str) {
        let Some(folder) = std::env::var_os("TIDEGATE_TEST_SCREENSHOTS") else { return };
        for (width, scheme) in [(PHONE, "light"), (PHONE, "dark"), (WIDE, "dark"), (WIDE, "light")] {
            self.emulate(width, scheme).await;
            let height = self.eval("Math.min(document.documentElement.scrollHeight, 2400)").await;
            let clip = json!({ "x": 0, "y": 0, "width": width, "height": height, "scale": 1 });
            let shot =
                self.devtools("Page.captureScreenshot", json!({ "clip": clip, "captureBeyondViewport": true })).await;
            let file = std::path::Path::new(&folder).join(format!("{name}-{width}-{scheme}.png"));
            std::fs::write(file, BASE64_STANDARD.decode(shot["data"].as_str().unwrap()).unwrap()).unwrap();
        }
    }

    /// Holds the page, wide in light and at phone width in dark, to what every page must meet.
    pub async fn inspect(&self, name: &str) {
        self.wait_for("!document.querySelector('[aria-busy]')").await;
        self.photograph(name).await;
        assert_eq!(self.faults().await, [Value::Null; 0], "on {name}");
        assert_eq!(
            self.eval("window.planted ?? document.querySelector('main :is(script, img, [onerror])')").await,
            Value::Null,
            "on {name}"
        );
        assert_eq!(self.eval(JARGON).await, json!([]), "on {name}");
        if self.eval("!window.axe").await == true {
            let axe = std::fs::read_to_string(tool("axe.min.js")).unwrap();
            self.eval(&format!("void function() {{ {axe}\n }}.call(window)")).await;
        }
        // Only these rules depend on the width or the colours.
        for (width, scheme, rules) in
            [(PHONE, "dark", "['color-contrast', 'scrollable-region-focusable']"), (WIDE, "light", "undefined")]
        {
            self.emulate(width, scheme).await;
            let found = format!(
                "axe.run({{iframes: false, preload: false, resultTypes: ['violations'], runOnly: {rules}}})
                .then(r => r.violations.filter(v => ['serious', 'critical'].includes(v.impact))
                .map(v => [v.id, v.nodes.slice(0, 3).map(n => n.html + n.failureSummary)]))"
            );
            assert_eq!(self.eval(&found).await, json!([]), "axe, on {name} in {scheme}");
            assert_eq!(
                self.eval("document.documentElement.scrollWidth <= innerWidth").await,
                true,
                "{name} is wider than {width}"
            );
        }
    }
}
