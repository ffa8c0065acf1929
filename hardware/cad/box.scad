// The dealing box. NOT YET BUILT: see hardware/README.md for what to measure first.
include <dimensions.scad>

part = "body"; // [body, roof, lid, follower, lever, base, clashes]

through = [-depth - 1, roof_thickness + 1];

module along_y(x, z, diameter, y) {
    translate([x, y[0], z]) rotate([-90, 0, 0]) cylinder(d = diameter, h = y[1] - y[0], $fn = 32);
}

module pivot_hole(diameter) {
    translate([mouth_x + 2, pivot[0], pivot[1]]) rotate([0, 90, 0]) cylinder(d = diameter, h = nose);
}

module hinge_hole(diameter) {
    along_y(hinge[0], hinge[1], diameter, around(0, 2 * side_y + 2));
}

// Its edges slope away, so that they cast no shadow and a fingertip reaches the card.
module window() {
    hull() {
        span(around(0, window.x), around(0, window.y), [-1, 0.9]);
        span(around(0, window.x + 10), around(0, window.y + 10), [7, 7.1]);
    }
}

module lever_seat() {
    slot_x = around(lever_x, lever_width + 2 * slide);
    slot_y = lever_y + [-slide, slide];
    span(slot_x, slot_y, [hall_z, 1]);
    // A ramp on the far side, where a card's edge could catch.
    hull() {
        span(slot_x, slot_y, [-slit - 0.9, 1]);
        span(slot_x + [0, 1.5], slot_y, [-slit, 1]);
    }
    pivot_hole(pin_diameter + fit / 2);
    bore([lever_x, lever_spring_y], lever_spring[0] + 2 * fit,
         [lever_z[0] + 1 - lever_spring_length, 0]);
    hall_x = around(lever_x, hall_body.x + 2 * fit);
    span(hall_x, around(0, hall_body.y + 2 * fit), [hall_z - hall_body.z, 0]);
    span(hall_x, [-hall_body.y / 2 - 3, -hall_body.y / 2], [through[0], 0]);
}

module body() {
    difference() {
        union() {
            span([back_x, front_x], around(0, 2 * side_y), [-depth, 0]);
            both_ends() hull() {
                along_y(hinge[0], hinge[1], 2 * hinge[1], [hinge_y + slide, side_y]);
                span(around(hinge[0], 2 * hinge[1]), [hinge_y + slide, side_y], [-1, 0]);
            }
        }
        span(around(0, well.x), around(0, well.y), through);
        span([0, front_x + 1], around(0, well.y), [-slit, 1]);
        lever_seat();
        hinge_hole(pin_diameter + fit / 2);
        for (beam = beams) {
            bore(beam, beam_aperture, through);
            bore(beam, led_flange_diameter + 2 * fit, [through[0], -slit - 1.2]);
        }
        span(around(0, switch_body.x + 2 * fit), around(-wall_y, switch_body.y + 2 * fit),
             [-switch_body.z, 1]);
        span(around(0, switch_body.x - 1), around(-wall_y, 3), through);
        bore([lever_x, wall_y], 3, through);
        both_ends() {
            // The ears stop the follower just above the rim while the lid is open.
            for (x = ear_xs)
                span(around(x, ear.x + 2 * slide), [0, well.y / 2 + ear.y],
                     [through[0], ear.z - follower_thickness + 0.6]);
            bore(catch, magnet_diameter + fit, [-magnet_height - fit, 1]);
            for (screw = roof_screws) bore(screw, m3_pilot, [-10, 1]);
            for (screw = base_screws) bore(screw, m3_pilot, [through[0], -depth + 10]);
        }
    }
}

// The slit's upper side, and the anvil that the lever presses a card against. It is screwed
// down, not part of the lid, so that opening the box cannot change the slit.
module roof() {
    difference() {
        span([window.x / 2, front_x], around(0, 2 * side_y), [0, roof_thickness]);
        window();
        for (beam = beams) {
            bore(beam, beam_aperture, through);
            bore(beam, led_diameter + fit, [roof_thickness - led_height, through[1]]);
        }
        span(around(lever_x, 2.4), [beams[0].y, wall_y], [roof_thickness - 2, through[1]]);
        bore([lever_x, wall_y], 3, through);
        both_ends() for (screw = roof_screws) bore(screw, m3_hole, through);
    }
}

module lid() {
    plate_x = [hinge[0] + hinge[1] + slide, window.x / 2 - slide];
    difference() {
        union() {
            span(plate_x, around(0, 2 * side_y), [0, lid_thickness]);
            // Tabs to lift it by.
            span(around(catch.x - 8, 16), around(0, 2 * side_y + 8), [0, lid_thickness]);
            hull() {
                along_y(hinge[0], hinge[1], 2 * hinge[1] - slide, around(0, 2 * hinge_y));
                span([hinge[0], plate_x[0] + 1], around(0, 2 * hinge_y), [0, lid_thickness]);
            }
        }
        window();
        hinge_hole(pin_diameter + fit);
        both_ends() bore(catch, magnet_diameter + fit, [-1, magnet_height + fit]);
    }
}

module follower() {
    bottom = -follower_thickness;
    difference() {
        union() {
            span(around(0, card_width), around(0, card_length), [bottom, 0]);
            for (x = ear_xs)
                span(around(x, ear.x), around(0, card_length + 2 * ear.y), [bottom, bottom + ear.z]);
        }
        span(around(0, reflector_body.x + 2 * fit), around(0, reflector_body.y + 2 * fit),
             [-reflector_body.z - 2, 1]);
        span(around(0, reflector_body.x - 2), around(0, reflector_body.y - 1), through);
        both_ends() bore([0, follower_spring_y], follower_spring[0] + 2 * slide,
                         [bottom - 1, bottom + follower_spring_pocket]);
    }
}

module lever() {
    x = around(lever_x, lever_width);
    difference() {
        union() {
            span(x, lever_y, lever_z);
            intersection() {
                translate([lever_x, 0, -shoe_radius]) sphere(shoe_radius, $fn = 36);
                span(x, around(0, 2 * lever_y[1]), [lever_z[0] + 1, 1]);
            }
        }
        pivot_hole(pin_diameter + fit);
        bore([lever_x, 0], magnet_diameter + fit / 2, [-depth, lever_z[0] + magnet_height]);
        bore([lever_x, lever_spring_y], lever_spring[0] + 2 * fit, [-depth, lever_z[0] + 1]);
    }
}

module base() {
    bottom = -depth - base_thickness;
    trench = [-depth - 3.5, 0];
    difference() {
        span([back_x, front_x], around(0, 2 * side_y + 20), [bottom, -depth]);
        span([back_x - 1, lever_x], around(0, 8), trench);
        span(around(lever_x, 5), around(0, 2 * wall_y + 4), trench);
        span([beams[0].x - 2, beams[1].x + 2], around(beams[0].y, 5), trench);
        span([-switch_body.x / 2, lever_x], around(-wall_y, 4), trench);
        both_ends() {
            bore([0, follower_spring_y], follower_spring[0] + 2 * fit,
                 [-depth - base_spring_pocket, 0]);
            for (screw = base_screws) {
                bore(screw, m3_hole, [bottom - 1, 0]);
                bore(screw, m3_head, [bottom - 1, bottom + 2.6]);
            }
            for (x = [back_x + 8, front_x - 8]) bore([x, side_y + 5], wood_screw_hole, [bottom - 1, 0]);
        }
    }
}

module lid_opened(degrees) {
    axis = [hinge[0], 0, hinge[1]];
    translate(axis) rotate([0, -degrees, 0]) translate(-axis) children();
}

module lever_pressed(distance) {
    axis = [0, pivot[0], pivot[1]];
    translate(axis) rotate([asin(distance / pivot[0]), 0, 0]) translate(-axis) children();
}

module card(pulled = 0) {
    span(around(pulled, card_width), around(0, card_length), [-card_thickest, -nudge]);
}

// Empty, if every moving part clears the fixed ones at both ends of its travel.
module clashes() {
    intersection() {
        union() { body(); roof(); }
        union() {
            for (drop = [nudge, follower_travel]) translate([0, 0, -drop]) follower();
            for (distance = [0.05, 3 * card_thickest]) lever_pressed(distance) lever();
            for (degrees = [0.1, 10, 100]) lid_opened(degrees) lid();
            hull() { card(); card(pulled = 100); }
        }
    }
}

if (part == "clashes") clashes();
// Each of these lies as it is printed.
if (part == "body") translate([0, 0, depth]) body();
if (part == "roof") roof();
if (part == "lid") lid();
if (part == "follower") translate([0, 0, follower_thickness]) follower();
if (part == "lever") translate([-lever_x, 0, -lever_z[0]]) lever();
if (part == "base") translate([0, 0, depth + base_thickness]) base();
