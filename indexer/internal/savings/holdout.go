package savings

import (
	"fmt"
	"math"
)

// fewest conversations on each side give an interval.
const fewest = 5

// Comparison holds the conversations in which nothing was shortened against the others.
// Unlike the sums, it includes what agents did because something was left out.
type Comparison struct {
	HeldOut   int `json:"held_out"`
	Shortened int `json:"shortened"`
	// Saving is how much less a conversation's tool output cost, priced, with the ends of its 95% interval.
	Saving *Interval `json:"saving,omitempty"`
}

// Interval is an estimate, and where the truth probably lies.
type Interval struct {
	Mean float64 `json:"mean"`
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

func compare(conversations []*conversation) *Comparison {
	costs := map[bool][]float64{}
	for _, c := range conversations {
		cost := 0.0
		c.each(func(e Event, laterRequests int) {
			if isCall(e) {
				cost += Price(e.Shown, laterRequests)
			} else if e.Kind == Reread {
				cost += Price(e.Shown-e.Original, laterRequests)
			}
		})
		if c.id != "" { // no other could have been held out
			costs[c.isHeldOut] = append(costs[c.isHeldOut], cost)
		}
	}
	if len(costs[true]) == 0 {
		return nil
	}
	comparison := &Comparison{HeldOut: len(costs[true]), Shortened: len(costs[false])}
	if min(comparison.HeldOut, comparison.Shortened) >= fewest {
		comparison.Saving = new(welch(costs[true], costs[false]))
	}
	return comparison
}

// welch returns the difference of two means, for samples whose variances may differ.
func welch(a, b []float64) Interval {
	meanA, errorA := meanAndVariance(a)
	meanB, errorB := meanAndVariance(b)
	difference, variance := meanA-meanB, errorA+errorB
	if variance == 0 {
		return Interval{difference, difference, difference}
	}
	freedom := variance * variance / (errorA*errorA/float64(len(a)-1) + errorB*errorB/float64(len(b)-1))
	margin := studentQuantile(freedom) * math.Sqrt(variance)
	return Interval{difference, difference - margin, difference + margin}
}

// meanAndVariance returns the variance of the mean, not of the sample.
func meanAndVariance(sample []float64) (mean, variance float64) {
	size := float64(len(sample))
	for _, value := range sample {
		mean += value / size
	}
	for _, value := range sample {
		variance += (value - mean) * (value - mean) / (size - 1) / size
	}
	return mean, variance
}

// studentQuantile is the 97.5% point of Student's t by its Cornish-Fisher series, right to 0.01 from four degrees of freedom.
func studentQuantile(freedom float64) float64 {
	z := math.Sqrt2 * math.Erfinv(0.95)
	power := func(exponent float64) float64 { return math.Pow(z, exponent) }
	return z + (power(3)+z)/(4*freedom) + (5*power(5)+16*power(3)+3*z)/(96*freedom*freedom) +
		(3*power(7)+19*power(5)+17*power(3)-15*z)/(384*freedom*freedom*freedom)
}

func (c Comparison) String() string {
	text := fmt.Sprintf("Holdout: %d conversations against %d", c.HeldOut, c.Shortened)
	if c.Saving == nil {
		return fmt.Sprintf("%s. An interval takes %d of each.\n", text, fewest)
	}
	return fmt.Sprintf("%s. Shortening saves %+.0f in each, priced (95%%: %+.0f to %+.0f), before standing costs.\n", text, c.Saving.Mean, c.Saving.Low, c.Saving.High)
}
