// The camera's mast: a foot, a length of 2020 extrusion, and a head for the camera and two lights.
// NOT YET BUILT. The origin is the box's, in the middle of the top card's face.
include <dimensions.scad>

part = "head"; // [head, foot]
lens_height = 240;

table_z = -depth - base_thickness;
mast_x = -85;
light_y = 101;
socket = extrusion_side + 2 * fit;
collar = socket + 8;
standoff = 4;
head_z = lens_height + camera_depth + standoff;
head_thickness = 6;
foot_side = 64;

function seen(degrees) = 2 * lens_height * tan(degrees / 2);

assert(seen(camera_narrowest_view) > 2 * side_y, "the box would not fit in the picture");
assert(480 * card_length / seen(camera_widest_view) >= 200, "a card would be under 200 pixels long");
// A glossy card mirrors a light into the lens from the point between them.
glare_y = (light_y - light_strip.y / 2) * lens_height / (lens_height + head_z);
assert(glare_y > card_length / 2, "the lights would glare on the card");
assert(lens_height >= 150, "the dealer's hand needs more room");
assert(head_z + head_thickness - table_z <= extrusion_length, "the extrusion is too short");
assert(mast_x + foot_side / 2 < back_x - 10, "the foot would block the box's cable");
assert(2 * light_y + light_strip.y + 2 <= bed, "the head would not fit the printer");

// With holes for two M5 screws into T-nuts.
module clamp(z) {
    difference() {
        union() {
            span(around(mast_x, collar), around(0, collar), z);
            children();
        }
        span(around(mast_x, socket), around(0, socket), z + [-1, 1]);
        translate([mast_x, 0, (z[0] + z[1]) / 2]) rotate([90, 0, 0])
            cylinder(d = m5_hole, h = collar + 2, center = true);
    }
}

module foot() {
    clamp([table_z, table_z + 45]) difference() {
        span(around(mast_x, foot_side), around(0, foot_side), [table_z, table_z + 6]);
        for (x = around(mast_x, foot_side - 14), y = around(0, foot_side - 14))
            bore([x, y], wood_screw_hole, [table_z - 1, 0]);
    }
}

module head() {
    plate_z = [head_z, head_z + head_thickness];
    screws = [for (x = around(0, camera_holes.x), y = [0, camera_holes.y]) [x, y]];
    clamp([head_z - 28, plate_z[1]]) difference() {
        union() {
            span([mast_x, 0], around(0, collar), plate_z);
            span(around(0, camera_board.x + 5), around(0, 2 * light_y), plate_z);
            both_ends() span(around(0, light_strip.x + 4), around(light_y, light_strip.y + 2), plate_z);
            span([mast_x, -40], around(0, 5), [head_z - 10, plate_z[1]]);
            for (screw = screws) bore(screw, 4.4, [head_z - standoff, plate_z[1]]);
        }
        for (screw = screws) bore(screw, m2_pilot, [head_z - standoff - 1, head_z + 4]);
        // The ribbon passes up through the plate.
        span(around(0, 18), around(-22, 3), plate_z + [-1, 1]);
    }
}

// The bought parts, for pictures.
module mast_fittings() {
    color("silver") span(around(mast_x, extrusion_side), around(0, extrusion_side),
                         [table_z, table_z + extrusion_length]);
    color("green") span(around(0, camera_board.x), around(2.5, camera_board.y),
                        [lens_height + 7, head_z - standoff]);
    color("black") bore([0, 0], 8, [lens_height, lens_height + 7]);
    color("gold") both_ends()
        span(around(0, light_strip.x), around(light_y, light_strip.y), [head_z - 2, head_z]);
}

// Each lies as it is printed.
if (part == "foot") translate([-mast_x, 0, -table_z]) foot();
if (part == "head") rotate([180, 0, 0]) translate([0, 0, -head_z - head_thickness]) head();
