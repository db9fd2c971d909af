#include "ecg/shape.h"

const struct shell SHELLS[CHAMBERS] = {
    [LEFT_VENTRICLE] = {{0, 0, 25}, {23.5, 23.5, 47}, {33, 33, 56}},
    [RIGHT_VENTRICLE] = {{-20, -2, 14}, {39, 28, 48}, {43.5, 32.5, 52.5}},
    [LEFT_ATRIUM] = {{4, -3, -19}, {20, 20, 17}, {22.5, 22.5, 19.5}},
    [RIGHT_ATRIUM] = {{-35, -6, -20}, {19, 19, 19}, {21.5, 21.5, 21.5}},
};

/* The apex points forward, to the left and down. */
static const struct vec ORIGIN = {0, 18, 12}, TO_APEX = {0.62, 0.58, -0.52},
                        TO_LATERAL = {-0.60, 0.78, 0.10};

/* The fibrous skeleton, which parts atria from ventricles, is this thick. */
static const double SKELETON = 2;

struct vec direction_to_body(struct vec direction)
{
    struct vec z = unit(TO_APEX), y = unit(cross(z, TO_LATERAL)), x = cross(y, z);
    return plus(times(direction.x, x), plus(times(direction.y, y), times(direction.z, z)));
}

struct vec to_body(struct vec point)
{
    return plus(ORIGIN, direction_to_body(point));
}

struct vec to_heart(struct vec point)
{
    struct vec z = unit(TO_APEX), y = unit(cross(z, TO_LATERAL)), from = minus(point, ORIGIN);
    return vec(dot(from, cross(y, z)), dot(from, y), dot(from, z));
}

static struct vec grown(struct vec radii, double by)
{
    return plus(radii, vec(by, by, by));
}

static bool is_within(struct vec point, enum chamber chamber, double margin)
{
    return reach(point, SHELLS[chamber].centre, grown(SHELLS[chamber].outer, margin)) < 1;
}

static double apex(void)
{
    return SHELLS[LEFT_VENTRICLE].centre.z + SHELLS[LEFT_VENTRICLE].outer.z;
}

/* The left chamber is whole, and the right one is what its ellipsoid adds to that. */
bool shape_wall(struct vec point, double least, struct wall *wall)
{
    if (point.z < 0 && point.z > -SKELETON)
        return false;
    enum chamber left = point.z < 0 ? LEFT_ATRIUM : LEFT_VENTRICLE;
    enum chamber chamber = is_within(point, left, 0) ? left : left + 1;
    const struct shell *shell = &SHELLS[chamber];
    struct vec hollow =
        shell->outer.x - shell->inner.x < least ? grown(shell->outer, -least) : shell->inner;
    double beyond = reach(point, shell->centre, hollow) - 1;
    double short_of = 1 - reach(point, shell->centre, shell->outer);
    if (beyond < 0 || short_of <= 0)
        return false;
    struct vec normal = shrunk(shrunk(minus(point, shell->centre), shell->outer), shell->outer);
    *wall = (struct wall){chamber, beyond / (beyond + short_of), point.z / apex(), unit(normal)};
    return true;
}

bool shape_in_blood(struct vec point, enum chamber chamber, double margin)
{
    return point.z > 0 &&
           reach(point, SHELLS[chamber].centre, grown(SHELLS[chamber].inner, -margin)) < 1 &&
           (chamber == LEFT_VENTRICLE || !is_within(point, LEFT_VENTRICLE, margin));
}

bool shape_in_heart(struct vec point, double margin)
{
    for (enum chamber chamber = 0; chamber < CHAMBERS; chamber++)
        if (is_within(point, chamber, margin) && (chamber >= LEFT_ATRIUM || point.z > -margin))
            return true;
    return false;
}

/* How far a ray from the long axis runs before it leaves the ellipsoid. */
static double exit_from(struct vec from, struct vec ray, struct vec centre, struct vec radii)
{
    struct vec start = shrunk(minus(from, centre), radii), step = shrunk(ray, radii);
    double a = dot(step, step), b = dot(start, step), c = dot(start, start) - 1;
    return b * b < a * c ? 0 : (sqrt(b * b - a * c) - b) / a;
}

struct vec shape_site(struct site site)
{
    const struct shell *left = &SHELLS[LEFT_VENTRICLE], *right = &SHELLS[RIGHT_VENTRICLE];
    struct vec from = vec(0, 0, site.level * apex());
    struct vec ray = vec(cos(radians(site.angle)), sin(radians(site.angle)), 0);
    double inside = exit_from(from, ray, left->centre, left->inner);
    double outside = exit_from(from, ray, left->centre, left->outer);
    double beyond = fmax(outside, exit_from(from, ray, right->centre, right->outer));
    double radius = site.depth <= 1 ? inside + site.depth * (outside - inside)
                                    : outside + (site.depth - 1) * (beyond - outside);
    return plus(from, times(radius, ray));
}
