//! Inputs whose cost could grow faster than their size. Each takes a number that its size is proportional to.

use testkit::shop;

pub struct Shape {
    pub name: &'static str,
    pub arguments: &'static str,
    pub status: i32,
    pub text: fn(usize) -> String,
}

pub const LINE_ENDS: Shape = Shape {
    name: "line ends after `a: [`",
    arguments: "check",
    status: 1,
    text: |scale| format!("a: [{}", "\n".repeat(scale * (5 << 20))),
};

pub const SHAPES: [Shape; 5] = [
    Shape {
        name: "documents of aliased mistakes",
        arguments: "check --format json",
        status: 1,
        text: |scale| {
            let webhooks = format!(" [&w {{events: [{}1]}}{}]", "1,".repeat(300), ",*w".repeat(300));
            format!(
                "---\n{}",
                shop("gitrepository", &[("\n      - events: [push, pull_request]", &webhooks)])
            )
            .repeat(scale)
        },
    },
    Shape {
        name: "names in an ignore annotation",
        arguments: "check --format json",
        status: 0,
        text: |scale| {
            let names: String = (0..scale * 1500).map(|n| format!("r{n},")).collect();
            let others: String = (0..scale * 1000).map(|n| format!(", k{n}: v")).collect();
            shop(
                "route",
                &[("namespace: dev", &format!("annotations: {{blanketops.dev/ignore: '{names}'{others}}}"))],
            )
        },
    },
    Shape {
        name: "keys and items in a typed List",
        arguments: "check --format json",
        status: 1,
        text: |scale| {
            let keys: String = (0..scale * 3000).map(|n| format!("k{n}: 1\n")).collect();
            format!(
                "apiVersion: networks.blanketops.dev/v1\nkind: RouteList\nitems:\n{}{keys}",
                "- {}\n".repeat(scale * 3000)
            )
        },
    },
    Shape {
        name: "Environments of a member, and its status message",
        arguments: "status",
        status: 0,
        text: |scale| {
            let environment = |n| format!("---\n{}", shop("environment", &[("shop-main", &format!("e{n}"))]));
            let status = format!("status: {{phase: Failed, message: '{}'}}\n", "a@b ".repeat(scale * 20_000));
            shop("build", &[]) + &status + &(0..scale * 300).map(environment).collect::<String>()
        },
    },
    LINE_ENDS,
];
