// A mod that adds poison to a game which has never heard of it.

// Called whenever the mod is loaded. Each field is a name, a type and a default.
fn load() {
    define("Poison", [["damage", "u32", 2], ["steps", "u8", 3], ["source", "entity", ()]]);
    define("Fangs", [["bites", "u8", 0], ["victims", "[string]", ()]]);
}

// Called once, in a new game.
fn start() {
    attach(named("snake"), "Fangs", #{});
}

// Called in every step.
fn step() {
    for victim in having("Poison") {
        let poison = read(victim, "Poison");
        write(victim, "Hp.now", max(read(victim, "Hp.now") - poison.damage, 0));
        if poison.steps > 1 {
            write(victim, "Poison.steps", poison.steps - 1);
        } else {
            detach(victim, "Poison");
        }
    }
    for biter in having("Fangs") {
        let fangs = read(biter, "Fangs");
        let prey = having("Hp").filter(|it| it != biter);
        let victim = prey[fangs.bites % prey.len()];
        if !(victim in having("Poison")) && fangs.bites < 3 {
            attach(victim, "Poison", #{ source: biter });
            write(biter, "Fangs", #{ bites: fangs.bites + 1, victims: fangs.victims + [read(victim, "Name")] });
        }
    }
}
