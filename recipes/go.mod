// The cluster tests build these files with the libraries that lab/clients/go.mod requires.
module recipes

go 1.21
