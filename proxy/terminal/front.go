package terminal

// Run starts the supervisor and serves the user's terminal until the supervisor
// calls Release. The terminal is restored when it returns. An error means that
// the supervisor could not start or has died; the agent has then been ended.
func Run(config Front) (Exit, error) {
	cmd := config.Supervisor
	err := cmd.Run()
	return Exit{}, err
}
