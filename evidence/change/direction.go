package change

import "slices"

// Direction says whether a change makes the test easier to pass.
type Direction string

// Changed is for what is neither plainly one nor the other.
const (
	Loosened  Direction = "loosened"
	Tightened Direction = "tightened"
	Changed   Direction = "changed"
)

func (d Direction) opposite() Direction {
	return map[Direction]Direction{Loosened: Tightened, Tightened: Loosened, Changed: Changed}[d]
}

// byPresence is the direction for something whose appearing has the given one, and whose going has the opposite.
func byPresence(was, is bool, appearing Direction) Direction {
	switch {
	case was == is:
		return Changed
	case is:
		return appearing
	}
	return appearing.opposite()
}

// byGrowth is the direction for something whose growing has the given one; growth is the sign of after minus before.
func byGrowth(growth int, growing Direction) Direction {
	return byPresence(growth < 0, growth > 0, growing)
}

// byMembers is the direction for a list whose gaining has the given one. If it both gains and loses, it is loosened.
func byMembers(was, is []string, gaining Direction) Direction {
	exceeds := func(a, b []string) bool {
		return slices.ContainsFunc(a, func(member string) bool { return !slices.Contains(b, member) })
	}
	gained, lost := exceeds(is, was), exceeds(was, is)
	if gained && lost {
		return Loosened
	}
	return byPresence(lost, gained, gaining)
}

// byPlaces is the direction for a list of allowed places. Without one, any place will do.
func byPlaces(was, is []string) Direction {
	if len(was) == 0 || len(is) == 0 {
		return byPresence(len(was) > 0, len(is) > 0, Tightened)
	}
	return byMembers(was, is, Loosened)
}
