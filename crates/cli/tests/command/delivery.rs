//! `status` and `secrets`.

use testkit::{Scratch, shop};

use crate::run;

fn troubled_shop() -> Scratch {
    let folder = Scratch::shop();
    folder.write(
        "build.yaml",
        shop("build", &[]) + "status: {conditions: [{type: BuildFailed, status: 'False', message: no disk}]}",
    );
    folder.write("route.yaml", shop("route", &[]) + "status: {phase: Ready, tlsStatus: Failed}");
    folder.write("package.yaml", shop("package", &[("platform@", "")]) + "status: {phase: Ready}");
    folder.write("domain.yaml", "");
    folder
}

#[test]
fn each_format_of_status() {
    for format in ["text", "json", "mermaid"] {
        insta::assert_snapshot!(
            format!("status-{format}"),
            run(&troubled_shop(), &format!("status . --format {format}")).ending(0).out
        );
    }
}

#[test]
fn each_format_of_the_secrets_plan() {
    for format in ["text", "json"] {
        insta::assert_snapshot!(
            format!("secrets-{format}"),
            run(&Scratch::shop(), &format!("secrets . --format {format}")).ending(0).out
        );
    }
}

#[test]
fn unreadable_input_is_an_error_and_hides_nothing_else() {
    let folder = troubled_shop();
    folder.write("domain.yaml", shop("domain", &[("host:", "host: [")]));
    for command in ["status .", "secrets ."] {
        let ran = run(&folder, command).ending(1);
        assert!(ran.err.contains("domain.yaml") && ran.out.contains("Environment dev/shop-main"), "{ran:?}");
    }
    assert!(
        run(&folder, "status build.yaml --exclude domain.yaml")
            .ending(2)
            .err
            .contains("no input holds an Environment")
    );
}

#[test]
fn have_lists_the_missing_keys() {
    let folder = Scratch::shop();
    let plan = run(&folder, "secrets . --format json").json();
    let names: Vec<_> = plan["environments"][0]["keys"]
        .as_array()
        .unwrap()
        .iter()
        .map(|key| key["remoteName"].as_str().unwrap())
        .collect();
    folder.write("all.txt", format!("\u{feff}{}", names[..6].join("\r\n")));
    folder.write("some.txt", names[1..].join("\n"));

    assert_eq!(run(&folder, "secrets . --have all.txt").ending(0).err, "");
    assert_eq!(
        run(&folder, "secrets . --have some.txt").ending(1).err,
        format!("error: the backend lacks {}\n", names[0])
    );
}

#[test]
fn a_secret_that_environments_share_is_written_once() {
    let folder = Scratch::shop();
    folder.write("blog.yaml", testkit::whole_shop().replace("shop", "blog"));
    let yaml = run(&folder, "secrets . --format yaml").ending(0).out;
    assert_eq!(yaml.matches("kind: ExternalSecret").count(), 11);
}
