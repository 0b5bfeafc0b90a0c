package codexconf

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// Codex runs a hook of the user's only while config.toml has its hash, under a key that is
// its place: FILE:pre_tool_use:GROUP:HANDLER. The text is edited, since encoding it anew
// would lose the user's comments and order.

// Move is a change of guard's entries in a hooks file.
type Move struct {
	// File is the hooks file as Codex names it.
	File string
	// Before and After give the place of guard's group in the list of each event, such as PreToolUse.
	Before, After map[string]int
	// Hashes is what [Program.Probe] gave for the same hooks. Where it is nil, none is trusted anew.
	Hashes map[string]string
}

// JSON returns the hooks as a hooks file lists them.
func (h Hooks) JSON() []byte {
	text, _ := json.Marshal(h.events)
	return text
}

// Apply returns the text of config.toml with the trust that goes with a move. The user's own
// hooks that move up a place stay trusted.
func (m Move) Apply(config []byte) ([]byte, error) {
	if err := toml.Unmarshal(config, &table{}); err != nil {
		if decode, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := decode.Position()
			err = fmt.Errorf("line %d: %w", line, err)
		}
		return nil, err
	}
	wanted := m.wanted()
	if maps.Equal(m.Before, m.After) && trusts(config, wanted) {
		return config, nil
	}
	config = m.vacate(config, wanted)
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		quoted, _ := json.Marshal(key)
		config = fmt.Appendf(config, "\n[hooks.state.%s]\ntrusted_hash = %q\n", quoted, wanted[key])
	}
	if toml.Unmarshal(config, &table{}) != nil {
		return nil, errors.New("its hooks.state is written in a way that guard cannot add to")
	}
	return config, nil
}

func (m Move) wanted() map[string]string {
	wanted := map[string]string{}
	for event, place := range m.After {
		for key, hash := range m.Hashes {
			if strings.Contains(key, ":"+snake(event)+":") {
				wanted[fmt.Sprintf("%s:%s:%d:0", m.File, snake(event), place)] = hash
			}
		}
	}
	return wanted
}

func trusts(config []byte, wanted map[string]string) bool {
	state := merge(config).Hooks.State
	for key, hash := range wanted {
		if state[key].Hash != hash {
			return false
		}
	}
	return true
}

// vacate takes out the tables of guard's old places and of its new ones, and renumbers those behind an old one.
func (m Move) vacate(config []byte, wanted map[string]string) []byte {
	state := regexp.MustCompile(`(?m)(?:\r?\n)?^\[hooks\.state\.("(.*):(\w+):(\d+):(\d+)")\].*\n(?:(?:trusted_hash|enabled) *=.*\n?)*`)
	return state.ReplaceAllFunc(config, func(text []byte) []byte {
		parts := state.FindSubmatch(text)
		file, _ := strconv.Unquote(`"` + string(parts[2]) + `"`)
		if file != m.File {
			return text
		}
		place, _ := strconv.Atoi(string(parts[4]))
		for event, old := range m.Before {
			now, stays := m.After[event]
			switch {
			case snake(event) != string(parts[3]):
			case place == old:
				return nil
			case place > old && (!stays || now != old):
				place--
			}
		}
		if wanted[fmt.Sprintf("%s:%s:%d:%s", file, parts[3], place, parts[5])] != "" {
			return nil
		}
		return bytes.Replace(text, parts[1], fmt.Appendf(nil, `"%s:%s:%d:%s"`, parts[2], parts[3], place, parts[5]), 1)
	})
}

func snake(event string) string {
	return strings.ToLower(regexp.MustCompile(`\B[A-Z]`).ReplaceAllString(event, "_$0"))
}
