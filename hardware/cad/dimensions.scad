// The dealing box's dimensions, and the clearances that they must keep.
// Cards leave along +x. The origin is the middle of the top card's face.
include <bought.scad>
include <printing.scad>

size = "poker"; // [poker, bridge]
slit = 0.45;
lip = 2;
hall_gap = 3.5; // from the magnet to the sensor's face, with no card

assert(size == "poker" || size == "bridge", "size is poker or bridge");
card_width = card_widths[search([size], card_widths)[0]][1];
most_cards = 54;

well = [card_width + 2 * slide, card_length + 2 * slide];
depth = 31.5;
back_wall = 8;
end_wall = 9;
nose = 18;
lid_thickness = 3.6;
roof_thickness = 6;
base_thickness = 5;

mouth_x = well.x / 2;
back_x = -mouth_x - back_wall;
front_x = mouth_x + nose;
side_y = well.y / 2 + end_wall;
wall_y = well.y / 2 + end_wall / 2;
window = well - [2 * lip, 2 * lip];

beams = [[mouth_x + 4, 10], [mouth_x + 14, 10]];
beam_aperture = 1.6;

lever_x = mouth_x + 9;
lever_width = 6;
lever_z = [-8, -2.5];
lever_y = [-30, 4];
pivot = [-26, -5.2]; // y and z
shoe_radius = 6;
lever_spring_y = pivot[0] / 2;
lever_spring_length = 7.5;
hall_z = lever_z[0] - hall_gap;

follower_thickness = 10;
follower_spring_y = 25;
follower_spring_pocket = 7;
base_spring_pocket = 2;
ear = [8, 2.5, 6];
ear_xs = [-18, 18];

hinge = [back_x + 3, 3]; // x and z, so the knuckles' radius is hinge[1]
hinge_y = 30;
catch = [window.x / 2 - 10, wall_y];
roof_screws = [[mouth_x + 4, wall_y], [mouth_x + 14, wall_y]];
base_screws = [[back_x + 4, 35], [front_x - 3.8, 35]];

assert(slit >= card_thickest + 0.1, "the slit would pinch a thick card");
assert(slit < 2 * card_thinnest, "the slit would let two thin cards through");
assert(whole_layers(slit) && whole_layers(depth), "the slit and the depth must be whole layers");
assert(lip - 2 * slide >= 1, "a card could slip out from under a lip");
assert(lip < card_index_margin, "a lip would hide the corner index");

assert(beams[0].x < lever_x && lever_x < beams[1].x, "the lever must be between the beams");
assert(beams[1].x - beams[0].x < card_width / 4, "too little of a card would cover both beams");
assert(beams[0].y - led_flange_diameter / 2 - fit - lever_y[1] - slide >= thinnest_wall,
       "the beams would break into the lever's slot");
assert(shoe_radius - sqrt(shoe_radius ^ 2 - (lever_width / 2) ^ 2) > slit,
       "a card would strike the shoe's side, and not its ramp");
assert(hall_gap >= 3, "two cards would take the Hall sensor past its range");
assert(hall_gap <= 4.5, "a card would barely change the field at the Hall sensor");
assert(lever_spring_length < lever_spring[1] - 1, "the lever's spring would be slack");
assert(lever_spring_length - 3 * card_thickest > lever_spring[2], "the lever's spring would bind");
assert(norm(catch - [lever_x, 0]) > 40, "the lid's magnets would disturb the Hall sensor");

follower_travel = most_cards * card_thickest;
longest_spring = depth - follower_thickness + follower_spring_pocket + base_spring_pocket;
assert(depth - follower_thickness - follower_travel >= 3, "no room under a full pack for wires");
assert(longest_spring < follower_spring[1] - 5, "the follower would not hold the last card up");
assert(longest_spring - follower_travel > follower_spring[2], "a full pack would bind the springs");
assert((end_wall - switch_body.y) / 2 - fit >= thinnest_wall, "the lid switch needs a thicker wall");
