"""What the learned models see: ratios that govern the flow, the same for every soil and oil."""

import numpy as np

from service.domain.columns import Floats
from service.domain.ground_spill.column import Evaporation
from service.domain.ground_spill.ensemble import widened_area_m2
from service.domain.ground_spill.profile import profile_of, unlimited_retention
from service.domain.ground_spill.site import Site

# Each feature's name, and how a rule speaks of it.
FEATURES = {
    "log_load_over_retention": "the oil per m², against what the ground can keep,",
    "log_fast_load_over_retention": "the oil down a fast path, against what the ground can keep,",
    "log_retention_over_capacity": "the share of the pores that keeps oil for good",
    "log_topsoil_share": "the topsoil's part in holding oil",
    "log_topsoil_resistance": "the topsoil's resistance to flow",
    "log_topsoil_capacity": "the topsoil's open pore space",
    "log_head_over_depth": "the pond's pressure and the soil's suction, against the depth,",
    "log_drainage_exponent": "the slowing of oil as pores drain",
    "log_unevaporated": "the share that escapes evaporation",
    "log_fast_unevaporated": "the share that escapes evaporation over a fast path",
    "log_speed_spread": "the doubt about conductivity and viscosity",
    "log_area_spread": "the doubt about the area",
    "log_flow_over_pores": "the distance that oil can sink in the time, against the depth,",
    "log_reach_over_depth": "the reach of a fast path in the time, against the depth,",
}
# A fast path among the worst tenth of the ensemble's.
_FAST_OIL_SHARE, _FAST_AREA_SHARE, _FAST_SPEED_UP = 0.1, 0.001, 20.0
# Film-minutes that a pond lasts on ground that takes 1 m a day, whatever the pond's depth.
_POND_FILM_MINUTES = np.array([[2.16], [2.16 / _FAST_SPEED_UP]])


def features(site: Site, times_days: Floats) -> Floats:
    """For each of several times a site: [times, sites] in, [times × sites, features] out."""
    profile = profile_of(site)
    depth, retained, capacity = (
        site.groundwater_depth_m,
        profile.retained_m,
        profile.ground_capacity,
    )
    load = 1 / site.spreading_per_m
    head = load + profile.suction_m
    fast_oil = _FAST_OIL_SHARE * site.volume_m3
    fast_area = _FAST_AREA_SHARE * site.volume_m3 / load
    fast_load = fast_oil / (fast_area + widened_area_m2(fast_oil, profile.ground_retention))

    soil_resistance = site.topsoil_m / profile.soil_conductivity_m_day
    wetted = load / capacity
    in_soil = np.minimum(wetted, site.topsoil_m)
    resistance = (
        in_soil / profile.soil_conductivity_m_day
        + (wetted - in_soil) / profile.ground_conductivity_m_day
    )
    evaporation = Evaporation(site.log_evaporation, site.root_evaporation, site.most_evaporated)
    unevaporated = 1 - evaporation.share(_POND_FILM_MINUTES * (resistance / (wetted + 2 * head)))

    topsoil_resistance = 1 + soil_resistance * profile.ground_conductivity_m_day / depth
    flow = times_days * (profile.ground_conductivity_m_day / (capacity * depth))
    fast_flow = _FAST_SPEED_UP * flow
    soaking = fast_flow + np.sqrt(fast_flow * (2 * head / depth))
    draining = fast_load / (retained + profile.mobile_m * (1 + 4 * fast_flow) ** (-1 / 3))

    matrix = np.empty((len(FEATURES), *times_days.shape))
    matrix[:-2] = np.array(
        [
            load * unevaporated[0] / retained,
            fast_load * unevaporated[1] / retained,
            unlimited_retention(site) / capacity,
            retained / (profile.ground_retention * depth),
            topsoil_resistance,
            profile.soil_capacity,
            head / depth,
            profile.drainage_exponent,
            *unevaporated,
            site.speed_spread,
            site.area_spread,
        ]
    )[:, None]
    matrix[-2], matrix[-1] = flow, soaking * draining / (soaking + draining)
    return np.log(matrix.reshape(len(FEATURES), -1).T)
