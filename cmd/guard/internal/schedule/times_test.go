package schedule

import (
	"reflect"
	"testing"
)

func TestSevenIsSunday(t *testing.T) {
	for days, same := range map[string]string{"7": "SUN", "5-7": "FRI,SAT,SUN", "1,7": "0,1", "0-7": "0-6"} {
		got, err := ParseTimes("7 9 * * " + days)
		if want, _ := ParseTimes("7 9 * * " + same); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %+v, %v", days, got, err)
		}
	}
}
