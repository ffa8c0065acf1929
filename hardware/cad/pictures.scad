// The assembly guide's pictures, made from the same models as the printed parts.
include <dimensions.scad>
use <box.scad>
use <mast.scad>
use <panel.scad>

picture = "table"; // [table, exploded, lever, panel]

module solid(colour) {
    color(colour) render() children();
}

module spring(spec, length) {
    color("silver") linear_extrude(length, twist = 360 * 7, slices = 140)
        translate([spec[0] / 2 - 0.4, 0]) square(0.8, center = true);
}

module caption(words, at, size, turn) {
    color("black") translate(at) rotate(turn) linear_extrude(0.01) text(words, size, "Liberation Sans");
}

module dealing_box() {
    solid("slategray") body();
    solid("darkorange") roof();
    solid("steelblue") lid();
    solid("dimgray") base();
    color("wheat") card(pulled = 45);
    color("ivory") translate([0, 0, -1]) card();
}

module table() {
    dealing_box();
    solid("steelblue") foot();
    solid("steelblue") head();
    mast_fittings();
    translate([-190, -290, -5]) case_keep();
}

module case_keep() {
    for (half = [0, 1]) translate([half * panel_width(), 0, 0]) {
        solid("burlywood") panel(half);
        color("black") translate([0, 0, -0.5]) linear_extrude(0.3) labels(half);
        color("dimgray") span([3, panel_width() - 3], [3, 155], [-10, -9]);
    }
}

module exploded() {
    parts = [["lid", 92], ["roof", 58], ["lever", 30], ["body", -15], ["follower", -72], ["base", -128]];
    for (part = parts) caption(part[0], [front_x + 22, side_y, part[1]], 8, [65, 0, 35]);
    translate([0, 0, 95]) solid("steelblue") lid();
    translate([0, 0, 55]) solid("darkorange") roof();
    translate([0, 0, 32]) solid("crimson") lever();
    solid("slategray") body();
    translate([0, 0, -70]) solid("darkseagreen") follower();
    both_ends() translate([0, follower_spring_y, -128]) spring(follower_spring, follower_spring[1]);
    translate([0, 0, -100]) solid("dimgray") base();
}

// Cut through the lever, and seen from the side that the cards leave by.
module lever_section() {
    module cut(colour) solid(colour) intersection() {
        children();
        span([lever_x - 0.2, lever_x], [-36, 18], [-20, 10]);
    }
    cut("lightgray") body();
    cut("darkorange") roof();
    cut("crimson") lever_pressed(card_thickest) lever();
    cut("green") card(pulled = 30);
    color("navy") lever_pressed(card_thickest)
        bore([lever_x, 0], magnet_diameter, [lever_z[0], lever_z[0] + magnet_height]);
    color("black") span(around(lever_x, hall_body.x), around(0, hall_body.y), [hall_z - hall_body.z, hall_z]);
    translate([lever_x, lever_spring_y, lever_z[0] + 1 - lever_spring_length])
        spring(lever_spring, lever_spring_length);
    notes = [["roof", -8, 2.4], ["card", 19, -0.8], ["magnet", 5.5, -8], ["Hall sensor", 3, -14.2],
             ["spring", -23, -14.2], ["pivot", -24, -6]];
    for (note = notes) caption(note[0], [front_x, note[1], note[2]], 1.7, [90, 0, 90]);
}

if (picture == "table") table();
if (picture == "exploded") exploded();
if (picture == "lever") lever_section();
if (picture == "panel") case_keep();
