package shell

import (
	"strings"

	"guard/interceptors/files"
	"guard/interceptors/shell/internal/script"
	"guard/interceptors/shell/internal/sql"
)

func databaseTable() []program {
	return []program{
		{names: "psql pgcli usql", flags: "-c|--command= -f|--file= -d|--dbname= -h|--host= -p|--port= -U|--username= " +
			"-v|--set|--variable= -o|--output= -F= -P= -R= -L=",
			writes: "-o", style: atExec, does: sqlClient("--command")},
		{names: "mysql mariadb mycli mysqlsh",
			flags: "-e|--execute= -h|--host= -u|--user= -p|--password? -P|--port= -D|--database= -S|--socket=",
			style: atExec, does: sqlClient("--execute")},
		{names: "sqlite3 sqlite duckdb litecli", flags: "-cmd= -c|-s|-e= -init|-f|-file= -separator= -newline= -nullvalue=",
			dry: "-readonly", style: oneDash | atExec, does: fileDatabase},
		{names: "clickhouse clickhouse-client", flags: "-q|--query= --queries-file|--file= -h|--host= -u|--user= -d|--database=",
			style: atExec, does: sqlClient("--query")},
		{names: "sqlcmd", flags: "-q|-Q= -i|--file= -S= -U= -P= -d=", style: atExec, does: sqlClient("-Q")},
		{names: "cqlsh cockroach trino presto spark-sql hive", flags: "-e|--execute= -f|--file= -u= -p= -k=",
			style: atExec, does: sqlClient("--execute")},
		{names: "snowsql snow", flags: "-q|--query= -f|--filename|--file=", style: atExec, does: sqlClient("--query")},
		{names: "sql sqlplus cypher-shell", flags: "-f|--file= -u= -p= -a= -d=", style: atExec, does: sqlOperands},
		{names: "bq", dry: "--dry_run", subs: []program{{names: "query", style: atExec, does: sqlOperands}}},
		{names: "turso", subs: []program{{names: "db", subs: []program{{names: "shell", style: atExec, does: sqlOperands}}}}},
		{names: "wrangler", subs: []program{{names: "d1",
			subs: []program{{names: "execute", flags: "--command= --file=", style: atExec, does: sqlClient("--command")}}}}},
		{names: "prisma", flags: "--schema= -n|--name= -f|--force", dry: "--create-only", subs: []program{
			{names: "db", subs: []program{{names: "execute", flags: "--file= --url=", style: atExec, does: sqlClient("")}}}}},
		{names: "manage.py django-admin django", flags: "--settings= --database=", dry: "--plan --check", subs: []program{
			{names: "dbshell", style: atExec, does: sqlOperands},
			{names: "shell", flags: "-c|--command=", does: func(c *call) { c.runCode(script.Python, c.texts("-c")) }}}},
		{names: "mongosh mongo", flags: "--eval= -f|--file= --host= --port= -u|--username= -p|--password=", style: atExec, does: mongoClient},
		{names: "redis-cli valkey-cli keydb-cli", flags: "-h= -p= -n= -a= -u= -s= -r= -i= --user= --pass= --pattern= --cacert= --cert= --key=",
			style: ordered | atExec, does: redisClient},
		{names: "dropdb mysqladmin mariadb-admin", flags: "-h|--host= -u|-U|--user= -P|--port="},
		{names: "pg_restore", flags: "-c|--clean -d|--dbname= -h|--host= -p= -U= -f|--file= -j= -F= -l|--list", dry: "-l", writes: "-f"},
		{names: "pg_dump pg_dumpall", flags: "-f|--file= -h|--host= -p= -U= -d= -F= -t= -n=", writes: "-f"},
		{names: "mongorestore mongoimport", dry: "--dryRun"},
		{names: "alembic", flags: "-c|--config= -n|--name= -x= -m|--message=", dry: "--sql"},
		{names: "artisan", flags: "--env= --database=", dry: "--pretend"},
		{names: "migrate", flags: "-path= -database= -source=", style: oneDash},
		{names: "goose", flags: "-dir= -table=", style: oneDash},
		{names: "flyway", style: oneDash | anyOrder},
	}
}

// texts returns what a client is told to run: the values of a flag, the files
// named by --file, and its standard input.
func (c *call) texts(flag string) string {
	texts := values(c.args.all(flag))
	for _, file := range c.args.all("--file") {
		if file.Text != "-" {
			texts = append(texts, c.clientScript(file))
		}
	}
	text := strings.Join(append(texts, c.stdin), "\n;\n")
	c.shell.need(text)
	return text
}

// clientScript reads a file of statements. One exec is judged by its arguments
// alone: test suites load schemas that begin by dropping their tables.
func (c *call) clientScript(file Word) string {
	if c.shell.oneExec {
		return ""
	}
	return c.read(file)
}

func (c *call) runSQL(text string) {
	backslashes := listed("mysql mariadb mycli mysqlsh clickhouse clickhouse-client", c.Program)
	c.statements = append([]string{}, sql.Statements(readable(text), backslashes)...)
}

func sqlClient(flag string) func(*call) {
	return func(c *call) { c.runSQL(c.texts(flag)) }
}

func sqlOperands(c *call) {
	c.runSQL(strings.Join(append(values(c.operands()), c.texts("")), "\n;\n"))
}

// fileDatabase handles a client whose first operand is the database's file.
// One in memory, in temp space or made by this line or session holds nothing to lose.
func fileDatabase(c *call) {
	operands := c.operands()
	if len(operands) == 0 || operands[0].Text == ":memory:" || c.isScratch(c.resolve(operands[0])) {
		c.runSQL("")
		return
	}
	texts := append(values(c.args.all("-cmd")), values(operands[1:])...)
	for i, text := range texts {
		if file, ok := strings.CutPrefix(text, ".read "); ok {
			texts[i] = c.clientScript(newWord(file))
			c.shell.need(texts[i])
		}
	}
	c.runSQL(strings.Join(append(texts, c.texts("-c")), "\n;\n"))
}

// isScratch reports whether path is of this line's or session's making, or lies
// in temp space and in neither the project nor the home folder.
func (c *call) isScratch(path string) bool {
	s := c.shell
	if c.Remote || s.disposable(path) || s.oneExec && s.stat(path).absent || s.in.Tree != nil && known(path) && s.in.Tree.Draft(path) {
		return !c.Remote
	}
	home, _ := s.getenv("HOME")
	// A line starts in the project, but an exec may start anywhere.
	return (files.Contains("/tmp", path) || files.Contains("/var/tmp", path) || files.Contains(s.tempDir(), path)) &&
		!files.Contains(home, path) && (s.oneExec || !files.Contains(s.in.Dir, path)) &&
		(s.in.Tree == nil || !files.Contains(s.in.Tree.TopLevel(s.in.Dir), path))
}

func mongoClient(c *call) {
	text := c.texts("--eval")
	for _, operand := range c.operands() {
		if strings.HasSuffix(operand.Text, ".js") {
			text += "\n;" + c.clientScript(operand)
		}
	}
	c.statements = append([]string{}, sql.Calls(readable(text))...)
}

func redisClient(c *call) {
	c.statements = []string{readable(joinValues(c.operands()))}
	if c.statements[0] == "" {
		for _, line := range records(c.Stdin, "\n") {
			c.statements = append(c.statements, strings.TrimSpace(line))
		}
	}
}
