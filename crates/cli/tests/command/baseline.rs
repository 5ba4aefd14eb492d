//! A baseline hides only what it has recorded.

use testkit::{Scratch, edited, shop};

use crate::{rules, run};

fn recorded(files: &[(&str, String)], flags: &str) -> Scratch {
    let folder = Scratch::with(files);
    run(&folder, &format!("check --write-baseline known.json --ignore missing-reference {flags} ."))
        .ending(0);
    folder
}

fn new_rules(folder: &Scratch, flags: &str) -> Vec<String> {
    rules(folder, &format!("--baseline known.json --ignore missing-reference {flags} ."))
}

fn unit(name: &str, size: &str) -> String {
    shop("serviceunit", &[("shop-api", name), ("size: 2", size)])
}

#[test]
fn an_entry_follows_its_value_through_a_list() {
    let listing = |names: &str| shop("deployment", &[("\n      - shop-api", names)]);
    let folder = recorded(&[("d.yaml", listing(" [Bad_Name]"))], "");
    folder.write("d.yaml", listing(" [api, Bad_Name]"));
    assert_eq!(new_rules(&folder, ""), [""; 0]);
    folder.write("d.yaml", listing(" [Other_Name]"));
    assert_eq!(new_rules(&folder, ""), ["invalid-format"]);
}

#[test]
fn an_entry_holds_from_another_folder_and_for_a_moved_file() {
    let folder = recorded(&[("app/unit.yaml", unit("api", "size: 0"))], "");
    let mut inside =
        folder.command(crate::BINARY, "check --baseline ../known.json --ignore missing-reference .");
    testkit::Ran::of(inside.current_dir(folder.path("app")), "").ending(0);
    std::fs::rename(folder.path("app/unit.yaml"), folder.path("unit.yaml")).unwrap();
    assert_eq!(new_rules(&folder, ""), [""; 0]);
}

#[test]
fn a_warning_does_not_cover_the_error_that_it_becomes() {
    let folder = Scratch::with(&[("e.yaml", shop("environment", &[]))]);
    run(&folder, "check --write-baseline known.json .").ending(0);
    run(&folder, "check --baseline known.json --deny-warnings .").ending(0);
    run(&folder, "check --baseline known.json --complete .").ending(1);
}

#[test]
fn a_mistake_that_hides_others_is_not_recorded() {
    let folder = recorded(&[("u.yaml", edited(&unit("api", "size: 2"), &[("contract:", "Contract:")]))], "");
    assert_eq!(new_rules(&folder, ""), ["unknown-field"]);
}

#[test]
fn some_paths_leave_the_entries_of_the_others_alone() {
    let folder = recorded(&[("a.yaml", unit("a", "size: 0")), ("b.yaml", unit("b", "size: 0"))], "");
    assert!(!run(&folder, "check --baseline known.json a.yaml").ending(0).err.contains("no longer"));
    run(&folder, "check --write-baseline known.json a.yaml").ending(0);
    assert_eq!(new_rules(&folder, ""), [""; 0]);
}

#[test]
fn what_is_recorded_is_neither_fixed_nor_counted() {
    let text = shop("serviceunit", &[("type: build", "type: Build")]);
    let folder = recorded(&[("u.yaml", text.clone())], "");
    let ran = run(&folder, "check --baseline known.json --fix .").ending(0);
    assert!(!(ran.out + &ran.err).contains("fixable"));
    assert_eq!(std::fs::read_to_string(folder.path("u.yaml")).unwrap(), text);
}

#[test]
fn an_absurd_baseline_or_glob_is_refused() {
    let folder = Scratch::shop();
    folder.write("known.json", "[".repeat(100_000));
    assert!(run(&folder, "check --baseline known.json .").ending(2).err.contains("known.json"));
    for glob in ["{a,".repeat(5000) + &"}".repeat(5000), "*a".repeat(100_000)] {
        for settings in
            [format!("exclude = ['{glob}']"), format!("[per-path-ignores]\n'{glob}' = ['required']")]
        {
            folder.write("blanketops.toml", settings);
            assert!(run(&folder, "check route.yaml").ending(2).err.contains("blanketops.toml:"));
        }
    }
}
